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
struct Wanted {
  Resolution resolution;
  uint64_t threshold = 0;
  std::optional<Obstacle> obstacle{};  // why it cannot be measured as asked

  const std::string& name() const { return resolution.event.name; }
};

// Adds to `plan` the best real measurement of each event, and sets each event's obstacle.
void plan_measurement(std::vector<Wanted>& wanted, const PlanOptions& options,
                      Capabilities& capabilities, Plan& plan);

// Replaces the plan's events with simulated ones; the rest are unavailable.
void plan_simulation(const std::vector<Wanted>& wanted, const Machine& machine, Plan& plan);

}  // namespace pskit
