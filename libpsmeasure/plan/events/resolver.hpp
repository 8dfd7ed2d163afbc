#pragma once

#include <optional>
#include <string>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"

namespace pskit {

// Finds what an event's name means on this CPU. It opens no counter, so it cannot tell which of
// the routes that it returns will work.
class Resolver {
 public:
  explicit Resolver(const Machine& machine) : machine_(machine) {}

  // Throws, with a suggestion, where the name is no event anywhere.
  Resolution resolve(const EventRequest& request, Domain domain);

  const EventTable& table();

 private:
  Resolution resolve_event(const EventRequest& request, Domain domain);
  Resolution resolve_preset(const PresetInfo& preset, Domain domain);
  std::vector<Route> preset_routes(const PresetInfo& preset, Domain domain) const;
  bool applies_here(const Alternative& alternative) const;
  Resolution resolve_unknown(const EventRequest& request);

  const Machine& machine_;
  std::optional<EventTable> table_;
};

}  // namespace pskit
