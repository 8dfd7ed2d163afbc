#include "libpsmeasure/plan/plan.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit {

EngineKind parse_engine(std::string_view text) {
  return parse_choice<EngineKind>("engine", text, {"papi", "kernel", "timer", "simulated"});
}

Fallback parse_fallback(std::string_view text) {
  return parse_choice<Fallback>("fallback", text, {"auto", "none", "simulate"});
}

std::optional<std::string> ProgramFacts::preload_obstacle() const {
  if (gains_privileges) return "is setuid, setgid or has capabilities";
  if (is_static) return "is statically linked";
  if (is_32_bit) return "is 32-bit";
  return std::nullopt;
}

uint64_t period_ns_of(const PlannedEvent& event) {
  const uint64_t unit = nanoseconds_in_unit(event.route.event);
  return std::min<uint64_t>(event.threshold, INT64_MAX / unit) * unit;
}

bool uses_any_counter(const std::vector<PlannedEvent>& events,
                      const std::vector<std::string>& prefixes) {
  for (const PlannedEvent& event : events) {
    for (const Term& term : event.route.terms) {
      if (std::ranges::any_of(
              prefixes, [&](std::string_view prefix) { return term.name.starts_with(prefix); }))
        return true;
    }
  }
  return false;
}

}  // namespace pskit
