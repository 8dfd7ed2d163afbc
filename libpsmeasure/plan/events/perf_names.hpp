// The events that the kernel names itself, spelt as perf spells them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"

namespace pskit {

struct PerfEvent {
  std::string name;
  std::string description;
  Encoding encoding;
  std::optional<Usage> usage;
  std::string modifier{};  // ":u", where the name has one
};

// ":u", ":k" or ":uk", where the name ends in one of those; else empty.
std::string domain_modifier_of(std::string_view name);
std::optional<Domain> domain_of_modifier(std::string_view modifier);

// task-clock, perf::PAGE-FAULTS, cycles:u, L1-dcache-load-misses, r01c2; in any case.
std::optional<PerfEvent> find_perf_event(std::string_view name, Domain domain);

std::vector<std::string> perf_event_names();

}  // namespace pskit
