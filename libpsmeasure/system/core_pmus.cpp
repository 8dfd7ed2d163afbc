#include "libpsmeasure/system/core_pmus.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/machine_info.hpp"

namespace pskit {
namespace {

// L1D_CACHE_REFILL, L1D_CACHE, BR_MIS_PRED and BR_PRED, which Arm requires of any core that has a
// cache or a branch predictor.
constexpr std::array<uint64_t, 4> kArmRequiredEvents{0x03, 0x04, 0x10, 0x12};
constexpr unsigned kPmuTypeShift = 32;

bool is_arm(const CorePmu& pmu) { return pmu.name.starts_with("armv"); }
bool is_x86(const CorePmu& pmu) { return pmu.name.starts_with("cpu"); }

// The architecture's common events, which a PMU lists where it has them.
bool is_common_on_arm(uint64_t code) { return code < 0x40 || (code >= 0x4000 && code < 0x4040); }

// Each model gives the rest meanings of its own.
bool means_the_same_on_all_arm_cores(uint64_t code) {
  return code < 0xc0 || (code >= 0x4000 && code < 0x40c0) || (code >= 0x8000 && code < 0xc000);
}

struct ListedGeneric {
  uint32_t type;
  uint64_t config;
  std::string_view names;  // in sysfs, best first
};

constexpr uint64_t kReadMisses = uint64_t{PERF_COUNT_HW_CACHE_RESULT_MISS} << 16U;
constexpr auto kListedGenerics = std::to_array<ListedGeneric>({
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "cpu_cycles cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "inst_retired instructions"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, "l1d_cache"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, "l1d_cache_refill"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "br_retired pc_write_retired"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, "br_mis_pred"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, "bus_cycles"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "stall_frontend"},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "stall_backend"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D, "l1d_cache"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D | kReadMisses, "l1d_cache_refill"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1I | kReadMisses, "l1i_cache_refill"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_DTLB | kReadMisses, "l1d_tlb_refill"},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_ITLB | kReadMisses, "l1i_tlb_refill"},
});

std::optional<uint64_t> listed_event(const CorePmu& pmu, const std::string& name) {
  constexpr std::string_view kPrefix = "event=0x";
  const std::string text = read_system_file(pmu.directory + "/events/" + name);
  if (!text.starts_with(kPrefix)) return std::nullopt;
  return parse_integer<uint64_t>(text.substr(kPrefix.size()), 16);
}

std::vector<uint64_t> listed_events(const CorePmu& pmu) {
  std::vector<uint64_t> numbers;
  for (const std::string& name : list_directory(pmu.directory + "/events")) {
    if (const auto number = listed_event(pmu, name)) numbers.push_back(*number);
  }
  return numbers;
}

std::optional<uint64_t> code_of_generic(const CorePmu& pmu, const Encoding& encoding) {
  for (const ListedGeneric& generic : kListedGenerics) {
    if (generic.type != encoding.type || generic.config != encoding.config) continue;
    for (const std::string& name : words(generic.names)) {
      if (const auto code = listed_event(pmu, name)) return code;
    }
  }
  return std::nullopt;
}

bool arm_pmu_lacks(const CorePmu& pmu, const Encoding& encoding) {
  const bool is_raw = encoding.type == PERF_TYPE_RAW || encoding.type == pmu.type;
  const bool is_cache_event = encoding.type == PERF_TYPE_HW_CACHE;
  if ((!is_raw && !is_cache_event) || !exists(pmu.directory + "/events")) return false;
  const std::vector<uint64_t> listed = listed_events(pmu);
  if (is_raw && std::ranges::count(listed, encoding.config) > 0) return false;
  if (is_raw && is_common_on_arm(encoding.config)) return true;
  // Nothing lists a model's own events, onto which the kernel also maps its cache events. But a
  // PMU without the required ones is emulated or filtered, and has the model's name only.
  return std::ranges::find_first_of(listed, kArmRequiredEvents) == listed.end();
}

std::vector<CorePmu> read_core_pmus(const std::string& root) {
  const std::string devices = root + "/sys/bus/event_source/devices/";
  std::vector<CorePmu> pmus;
  for (const std::string& name : list_directory(devices)) {
    // Uncore units have a "cpumask" in place of "cpus".
    const std::string directory = devices + name;
    if (name != "cpu" && !exists(directory + "/cpus")) continue;
    const auto type = parse_integer<uint32_t>(read_system_file(directory + "/type"));
    if (!type) continue;
    pmus.push_back({name, directory, *type, parse_cpu_list(read_system_file(directory + "/cpus"))});
  }
  return pmus;
}

}  // namespace

std::vector<CorePmu> find_core_pmus(const std::string& root) {
  if (!root.empty()) return read_core_pmus(root);
  static const std::vector<CorePmu> own = read_core_pmus(root);
  return own;
}

std::optional<Encoding> encoding_on(const CorePmu& pmu, const Encoding& encoding) {
  Encoding own = encoding;
  if (encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE) {
    // Before Linux 6.6, only x86 lets a generic event name its PMU.
    const auto code = is_x86(pmu) ? std::nullopt : code_of_generic(pmu, encoding);
    own.type = code ? pmu.type : encoding.type;
    own.config = code.value_or(encoding.config | uint64_t{pmu.type} << kPmuTypeShift);
    return own;
  }
  const bool is_portable =
      is_arm(pmu) && !encoding.is_for_one_core_pmu && means_the_same_on_all_arm_cores(own.config);
  if (!is_portable && encoding.type != pmu.type) return std::nullopt;
  own.type = pmu.type;
  return own;
}

std::vector<Encoding> encodings_by_core(const Encoding& encoding, const std::vector<CorePmu>& pmus,
                                        int cpu) {
  if (pmus.size() < 2 || encoding.is_software()) return {encoding};
  std::vector<Encoding> encodings;
  for (const CorePmu& pmu : pmus) {
    if (cpu >= 0 && std::ranges::count(pmu.cpus, cpu) == 0) continue;
    if (const auto own = encoding_on(pmu, encoding)) encodings.push_back(*own);
  }
  return encodings;
}

bool checks_precision([[maybe_unused]] const std::vector<CorePmu>& pmus) {
#ifdef __x86_64__
  return std::ranges::all_of(pmus, is_x86);
#else
  return false;
#endif
}

bool is_unimplemented(const Encoding& encoding, const std::vector<CorePmu>& pmus) {
  return std::ranges::any_of(
      pmus, [&](const CorePmu& pmu) { return is_arm(pmu) && arm_pmu_lacks(pmu, encoding); });
}

}  // namespace pskit
