#pragma once

#include "libpsmeasure/plan/planner.hpp"

namespace pskit {

// Gives each event its DataSource, and notes what will have no name.
void plan_data(const PlanOptions& options, Plan& plan);

}  // namespace pskit
