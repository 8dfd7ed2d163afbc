// What the planner's stages share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/plan/planner.hpp"

namespace pskit {

// One event of the config, resolved.
struct RequestedEvent {
  Resolution resolution;
  uint64_t threshold = 0;
  std::optional<Obstacle> obstacle{};  // why it cannot be measured as asked

  const std::string& name() const { return resolution.event.name; }
};

// "-f" or "-p".
std::optional<std::string> split_flag(Scope scope);

// Adds to `plan` the best real measurement of each event, and sets each event's obstacle.
void plan_measurement(std::vector<RequestedEvent>& requested, const PlanOptions& options,
                      Capabilities& capabilities, Plan& plan);

// Gives the plan its buffers. Where they do not fit, it returns the nearest plan that does.
Plan fit_to_node(const Config& config, const PlanOptions& options, Plan plan,
                 Capabilities& capabilities);

// Replaces the plan's events with simulated ones; the rest are unavailable.
void plan_simulation(const std::vector<RequestedEvent>& requested, const PlanOptions& options,
                     Capabilities& capabilities, Plan& plan);
// What a simulation cannot do for this program and these options. It may refuse.
void note_limits_of_simulation(const PlanOptions& options, Capabilities& capabilities, Plan& plan);

}  // namespace pskit
