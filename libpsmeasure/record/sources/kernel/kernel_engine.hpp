#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/engine.hpp"

namespace pskit {

// Counts and samples through perf_event_open, from outside the program.
std::unique_ptr<Engine> make_kernel_engine(const std::vector<PlannedEvent>& events, Mode mode,
                                           Scope scope);

}  // namespace pskit
