#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// Needs no permission at all. It samples one clock through an agent preloaded into the program, and
// counts what getrusage() gives. Waiting threads are sampled from outside, so no sleep is cut
// short.
std::unique_ptr<Source> make_timer_source(const Plan& plan,
                                          const std::vector<PlannedEvent>& events);

}  // namespace pskit
