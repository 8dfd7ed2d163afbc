#include "libpsmeasure/plan/events/pfm_library.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib.h>

#include "common/lazy_library.hpp"
#include "common/text.hpp"

namespace pskit::pfm {
namespace {

// As in <perfmon/pfmlib_perf_event.h>, which cannot be included beside the kernel's own header.
struct PerfEncodingArgument {
  perf_event_attr* attr;
  char** full_name;
  size_t size;
  int index;
  int cpu;
  int flags;
  int padding;
};

bool is_started() { return !absence() && LAZY(PFM, pfm_initialize)() == PFM_SUCCESS; }

std::vector<pfm_pmu_info_t> all_pmus() {
  std::vector<pfm_pmu_info_t> pmus;
  for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX && is_started(); ++id) {
    pfm_pmu_info_t pmu{};
    pmu.size = sizeof pmu;
    if (LAZY(PFM, pfm_get_pmu_info)(static_cast<pfm_pmu_t>(id), &pmu) == PFM_SUCCESS)
      pmus.push_back(pmu);
  }
  return pmus;
}

std::optional<pfm_event_info_t> event_info(int index) {
  pfm_event_info_t info{};
  info.size = sizeof info;
  if (LAZY(PFM, pfm_get_event_info)(index, PFM_OS_NONE, &info) != PFM_SUCCESS) return std::nullopt;
  return info;
}

std::vector<std::string> names_of(const pfm_pmu_info_t& pmu) {
  std::vector<std::string> names;
  for (int index = pmu.first_event; index != -1; index = LAZY(PFM, pfm_get_event_next)(index)) {
    if (const auto info = event_info(index)) names.emplace_back(info->name);
  }
  return names;
}

std::vector<std::string> unit_masks_of(const pfm_event_info_t& event) {
  std::vector<std::string> masks;
  for (int i = 0; i < event.nattrs; ++i) {
    pfm_event_attr_info_t attribute{};
    attribute.size = sizeof attribute;
    if (LAZY(PFM, pfm_get_event_attr_info)(event.idx, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
        attribute.type == PFM_ATTR_UMASK) {
      masks.emplace_back(attribute.name);
    }
  }
  return masks;
}

// "skx::L2_RQSTS:MISS" gives "skx::L2_RQSTS".
std::string without_unit_masks(const std::string& name) {
  const size_t pmu_end = name.find("::");
  return name.substr(0, name.find_first_of(":.", pmu_end == std::string::npos ? 0 : pmu_end + 2));
}

}  // namespace

std::optional<std::string> absence() {
  static const auto failure = load_failure(PSKIT_PFM_SONAME);
  if (!failure) return std::nullopt;
  return fmt::format("libpfm4 cannot be loaded ({})", *failure);
}

std::optional<NativeEvent> find_event(const std::string& name, Domain domain) {
  if (!is_started()) return std::nullopt;
  perf_event_attr attr{};
  PerfEncodingArgument argument{&attr, nullptr, sizeof argument, 0, 0, 0, 0};
  const int levels =
      (domain != Domain::kKernel ? PFM_PLM3 : 0) | (domain != Domain::kUser ? PFM_PLM0 : 0);
  const int result =
      LAZY(PFM, pfm_get_os_event_encoding)(name.c_str(), levels, PFM_OS_PERF_EVENT, &argument);
  const int index = result == PFM_SUCCESS
                        ? argument.index
                        : LAZY(PFM, pfm_find_event)(without_unit_masks(name).c_str());
  const auto info = index >= 0 ? event_info(index) : std::nullopt;
  if (!info) return std::nullopt;
  NativeEvent event;
  event.description = info->desc != nullptr ? join(words(info->desc), " ") : "";
  pfm_pmu_info_t pmu{};
  pmu.size = sizeof pmu;
  event.is_uncore = LAZY(PFM, pfm_get_pmu_info)(info->pmu, &pmu) == PFM_SUCCESS &&
                    pmu.type == PFM_PMU_TYPE_UNCORE;
  if (result == PFM_SUCCESS) {
    event.encoding = Encoding{attr.type,
                              attr.config,
                              attr.config1,
                              attr.config2,
                              attr.exclude_user == 0,
                              attr.exclude_kernel == 0};
  } else {
    event.error = LAZY(PFM, pfm_strerror)(result);
    event.unit_masks = unit_masks_of(*info);
  }
  return event;
}

std::vector<std::string> event_names() {
  std::vector<std::string> names;
  for (const pfm_pmu_info_t& pmu : all_pmus()) {
    if (pmu.is_present == 0) continue;
    for (std::string& name : names_of(pmu)) names.push_back(std::move(name));
  }
  return names;
}

bool is_known_elsewhere(const std::string& name) {
  const std::string wanted = without_unit_masks(name);
  for (const pfm_pmu_info_t& pmu : all_pmus()) {
    if (pmu.is_present != 0) continue;
    for (const std::string& known : names_of(pmu)) {
      if (equals_ignoring_case(wanted, known) ||
          equals_ignoring_case(wanted, fmt::format("{}::{}", pmu.name, known))) {
        return true;
      }
    }
  }
  return false;
}

std::string core_pmu_name() {
  for (const pfm_pmu_info_t& pmu : all_pmus()) {
    const std::string_view name = pmu.name;
    const bool is_generic = name == "ix86arch" || name.starts_with("perf");
    if (pmu.is_present != 0 && pmu.type == PFM_PMU_TYPE_CORE && !is_generic) return pmu.name;
  }
  return "";
}

std::string version() {
  if (absence()) return "missing";
  const int number = LAZY(PFM, pfm_get_version)();
  return fmt::format("{}.{}", PFM_MAJ_VERSION(number), PFM_MIN_VERSION(number));
}

}  // namespace pskit::pfm
