#pragma once

#include "psprocess/html/string_table.hpp"
#include "psprocess/views/json_view.hpp"

namespace pskit::psprocess {

// Of a part that has times: its strips, and what the page needs to cut its tables.
Json timeline_data(const Part& part, StringTable& strings);

}  // namespace pskit::psprocess
