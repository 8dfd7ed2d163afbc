// From a plan and its results to reports.
#pragma once

#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"

namespace pskit {

// What a report says of its method before anything has run.
Method planned_method(const Config& config, const Plan& plan);

// The results as one report with counts, or one for each sampled event. `blank` is what they share.
std::vector<Report> reports_of(Results results, Report blank, const Config& config,
                               const Plan& plan);

}  // namespace pskit
