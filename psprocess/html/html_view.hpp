#pragma once

#include <string>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

// One page that needs no other file. scripts/types.d.ts describes the data in it.
std::string html_view(const Analysis& analysis, const ViewOptions& options);

}  // namespace pskit::psprocess
