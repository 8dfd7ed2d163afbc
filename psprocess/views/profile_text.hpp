#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/analysis/rollup.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Rows that are left out are summed in a last one, so the table adds up to the lines' total.
std::string profile_table(const std::vector<SourceLine>& lines, Level level,
                          const std::string& title_suffix, const Style& style);

// PerfSuite's four tables of a processed profile.
std::vector<std::string> profile_tables(const Profile& profile, const Style& style);

}  // namespace pskit::psprocess
