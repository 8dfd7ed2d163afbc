// The CPU's performance monitoring units: one, or one for each kind of core on a hybrid CPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/system/perf_event.hpp"

namespace pskit {

struct CorePmu {
  std::string name;
  std::string directory;
  uint32_t type = 0;
  std::vector<int> cpus;  // empty for all
};

// `root` holds sys/; tests give a made-up tree.
std::vector<CorePmu> find_core_pmus(const std::string& root = "");

// Of a hardware event on one kind of core, where there are several. Empty where it cannot count it.
std::optional<Encoding> encoding_on(const CorePmu& pmu, const Encoding& encoding);

// One encoding for each kind of core that can count the event. With `cpu` at 0 or more, only the
// one for that CPU. The kernel counts a plain hardware event on a single kind.
std::vector<Encoding> encodings_by_core(const Encoding& encoding, const std::vector<CorePmu>& pmus,
                                        int cpu = -1);

// Only x86's drivers refuse a precise_ip that they cannot give. Arm's ignore it.
bool checks_precision(const std::vector<CorePmu>& pmus);

// Arm's driver accepts any event number, and one that the CPU lacks counts 0 for ever. For the
// architecture's common events, sysfs lists those that exist. A model's own events are trusted
// unless the list shows that the PMU is not the model's real one.
bool is_unimplemented(const Encoding& encoding, const std::vector<CorePmu>& pmus);

}  // namespace pskit
