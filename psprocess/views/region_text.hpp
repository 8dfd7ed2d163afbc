#pragma once

#include <string>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// The tree of regions with calls and times, then each region's events and metrics.
std::vector<std::string> region_tree_text(const Report& report, const MetricLibrary& metrics);

// A processed profile, split by region.
std::vector<std::string> region_samples_text(const Profile& profile, const Style& style);

}  // namespace pskit::psprocess
