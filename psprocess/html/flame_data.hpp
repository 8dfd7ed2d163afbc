// Call trees, for the page's flame graphs.
#pragma once

#include "psprocess/html/string_table.hpp"
#include "psprocess/views/json_view.hpp"

namespace pskit::psprocess {

// Null where the profile has no stacks.
Json flame_data(const Part& part, StringTable& strings);

// The tree of `part`, a profile, joined with the baseline's; or the reason why there is none.
Json differential_data(const Analysis& analysis, const Part& part, StringTable& strings);

}  // namespace pskit::psprocess
