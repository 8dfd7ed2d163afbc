// Report::companions, from a profile's columns and to reports of their own.
#pragma once

#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// The last `count` columns of its profile become its companions.
void set_companions_apart(Report& report, size_t count);

// Each gets the counts of its event in the report's regions.
std::vector<Report> take_companions(Report& report);

}  // namespace pskit
