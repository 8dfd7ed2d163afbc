#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/part.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// The samples of rows by one key of code, as PerfSuite prints them. Rows that are left out are
// summed in a last one, so the table adds up to their total.
std::string profile_table(std::span<const Row> rows, Key key, Origin origin,
                          const std::string& title_suffix, const Style& style);

// Of PerfSuite's four tables.
std::vector<std::string> profile_tables(const Part& part, const Keys& keys, const Style& style);

}  // namespace pskit::psprocess
