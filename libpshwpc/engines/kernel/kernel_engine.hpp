#pragma once

#include <memory>
#include <vector>

#include "libpshwpc/engines/engine.hpp"
#include "libpshwpc/plan/plan.hpp"

namespace pskit {

// Counts and samples through perf_event_open, from outside the program.
std::unique_ptr<Engine> make_kernel_engine(const std::vector<PlannedEvent>& events, Mode mode,
                                           Scope scope);

}  // namespace pskit
