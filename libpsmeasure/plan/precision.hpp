// How near to its cause a sample of a hardware event lands: perf's precise_ip.
#pragma once

#include <optional>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"

namespace pskit {

// Gives a route that can be sampled the highest level, of those that it allows, at which all its
// terms open. `is_alone` says that the config samples no other event.
std::optional<Obstacle> choose_precision(Route& route, uint64_t threshold, bool is_alone,
                                         Capabilities& capabilities);

// Says which samples may be far from their causes.
void note_skid(const Machine& machine, Plan& plan);

}  // namespace pskit
