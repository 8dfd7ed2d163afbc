#pragma once

#include <string>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

// Throws where no report has what the sections ask for.
Pieces text_view(const Analysis& analysis, const ViewOptions& options);

}  // namespace pskit::psprocess
