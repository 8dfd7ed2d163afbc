#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/engine.hpp"

namespace pskit {

// Counts a whole process tree through PAPI. It never multiplexes: PAPI would not say for how long
// each event ran.
std::unique_ptr<Engine> make_papi_engine(const std::vector<PlannedEvent>& events, Domain domain);

}  // namespace pskit
