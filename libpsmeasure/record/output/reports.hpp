// From a plan and its results to reports.
#pragma once

#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"

namespace pskit {

// What a report says before anything has run: its method, and the plan's caveats.
Report blank_report(const Config& config, const Plan& plan);

// Completes a blank report. It opens the sampled files, so it can be slow.
Report report_of(Results results, Report blank, const Plan& plan);

}  // namespace pskit
