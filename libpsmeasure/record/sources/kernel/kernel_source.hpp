#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// Counts and samples through perf_event_open, from outside the program.
std::unique_ptr<Source> make_kernel_source(const Plan& plan,
                                           const std::vector<PlannedEvent>& events);

}  // namespace pskit
