#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// Counts a whole process tree through PAPI. It never multiplexes: PAPI would not say for how long
// each event ran.
std::unique_ptr<Source> make_papi_source(const Plan& plan, const std::vector<PlannedEvent>& events);

}  // namespace pskit
