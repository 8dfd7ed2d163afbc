#pragma once

#include <string>
#include <vector>

#include "libpsreport/report.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// PerfSuite's four tables of a processed profile. Rows that are left out are summed in a last one,
// so each table adds up to the total.
std::vector<std::string> profile_tables(const Profile& profile, const Style& style);

}  // namespace pskit::psprocess
