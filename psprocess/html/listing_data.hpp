// The source and instructions that the page holds.
#pragma once

#include "psprocess/html/string_table.hpp"
#include "psprocess/views/json_view.hpp"

namespace pskit::psprocess {

// Of the functions that --annotate names, then of the hottest, as far as they fit in a page that
// can be mailed. `part` must have a profile.
Json listing_data(const Analysis& analysis, const Part& part, const ViewOptions& options,
                  StringTable& strings);

}  // namespace pskit::psprocess
