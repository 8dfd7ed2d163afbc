#pragma once

#include <string>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

// One table: of changes with --baseline, of spreads or keys with --by, and else of figures.
// docs/exports.md lists the columns.
std::string csv_view(const Analysis& analysis, const ViewOptions& options);

}  // namespace pskit::psprocess
