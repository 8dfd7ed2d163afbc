#pragma once

#include <string>

#include "psprocess/analysis/table.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Any table, with all its columns. Rows that are left out are summed in a last one.
std::string table_text(const Table& table, const Style& style);

}  // namespace pskit::psprocess
