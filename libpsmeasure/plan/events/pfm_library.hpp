// libpfm4: the CPU's own event names. It starts on first use.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"

namespace pskit::pfm {

// Why its library cannot be loaded. It then knows no events.
std::optional<std::string> absence();

struct NativeEvent {
  std::optional<Encoding> encoding;
  std::string description;
  std::string error;  // where the event exists, but not with these unit masks or modifiers
  std::vector<std::string> unit_masks;
  bool is_uncore = false;  // it counts for a whole socket, not for a process
};

// Empty where this CPU has no event of that name.
std::optional<NativeEvent> find_event(const std::string& name, Domain domain);

// Without unit masks.
std::vector<std::string> event_names();

// Whether some other CPU has an event of that name.
bool is_known_elsewhere(const std::string& name);

// Such as "skx"; empty where libpfm4 does not know this CPU.
std::string core_pmu_name();

std::string version();

}  // namespace pskit::pfm
