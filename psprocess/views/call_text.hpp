#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Of a processed profile with callers: a table of inclusive cost, then an entry for each function,
// as gprof has them.
std::vector<std::string> call_graph_text(const Profile& profile, const Style& style);

// The exact calls of each function, and of each of its callers; empty where there are none.
std::string call_counts_text(const Profile& calls, const Style& style);

}  // namespace pskit::psprocess
