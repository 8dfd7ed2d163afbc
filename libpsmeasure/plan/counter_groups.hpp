#pragma once

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"

namespace pskit {

// The terms of a counted event form one group, which the kernel runs all at once or never. This
// divides those that the free counters cannot hold into groups that they can, and says so.
void split_counter_groups(Capabilities& capabilities, Plan& plan);

}  // namespace pskit
