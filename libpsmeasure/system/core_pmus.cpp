#include "libpsmeasure/system/core_pmus.hpp"

#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsmeasure/system/machine_info.hpp"

namespace pskit {
namespace {

constexpr uint64_t kArmCommonEvents = 0x40;
// L1D_CACHE_REFILL, L1D_CACHE, BR_MIS_PRED and BR_PRED, which Arm requires of any core that has a
// cache or a branch predictor.
constexpr std::array<uint64_t, 4> kArmRequiredEvents{0x03, 0x04, 0x10, 0x12};
constexpr unsigned kPmuTypeShift = 32;

bool is_arm(const CorePmu& pmu) { return pmu.name.starts_with("armv"); }

std::vector<uint64_t> listed_events(const CorePmu& pmu) {
  const std::string directory = pmu.directory + "/events/";
  constexpr std::string_view kPrefix = "event=0x";
  std::vector<uint64_t> numbers;
  for (const std::string& name : list_directory(directory)) {
    const std::string text = read_system_file(directory + name);
    if (!text.starts_with(kPrefix)) continue;
    if (const auto number = parse_integer<uint64_t>(text.substr(kPrefix.size()), 16))
      numbers.push_back(*number);
  }
  return numbers;
}

bool arm_pmu_lacks(const CorePmu& pmu, const Encoding& encoding) {
  const bool is_raw = encoding.type == PERF_TYPE_RAW || encoding.type == pmu.type;
  const bool is_cache_event = encoding.type == PERF_TYPE_HW_CACHE;
  if ((!is_raw && !is_cache_event) || !exists(pmu.directory + "/events")) return false;
  const std::vector<uint64_t> listed = listed_events(pmu);
  if (is_raw && std::ranges::count(listed, encoding.config) > 0) return false;
  if (is_raw && encoding.config < kArmCommonEvents) return true;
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

std::vector<Encoding> encodings_by_core(const Encoding& encoding, const std::vector<CorePmu>& pmus,
                                        int cpu) {
  const bool is_generic =
      encoding.type == PERF_TYPE_HARDWARE || encoding.type == PERF_TYPE_HW_CACHE;
  if (pmus.size() < 2 || encoding.is_software()) return {encoding};
  std::vector<Encoding> encodings;
  for (const CorePmu& pmu : pmus) {
    if (cpu >= 0 && std::ranges::count(pmu.cpus, cpu) == 0) continue;
    Encoding own = encoding;
    if (is_generic) {
      own.config |= uint64_t{pmu.type} << kPmuTypeShift;
    } else if (is_arm(pmu) && encoding.config < kArmCommonEvents) {
      own.type = pmu.type;
    } else if (encoding.type != pmu.type) {
      continue;  // the same raw code means something else on the other kind of core
    }
    encodings.push_back(own);
  }
  return encodings;
}

bool is_unimplemented(const Encoding& encoding, const std::vector<CorePmu>& pmus) {
  return std::ranges::any_of(
      pmus, [&](const CorePmu& pmu) { return is_arm(pmu) && arm_pmu_lacks(pmu, encoding); });
}

}  // namespace pskit
