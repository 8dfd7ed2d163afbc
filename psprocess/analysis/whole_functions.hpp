#pragma once

#include <string>

#include "psprocess/analysis/runs.hpp"

namespace pskit::psprocess {

// The run as a limit on `function` sees it: that function's cost includes its clones, its cold code
// and its OpenMP bodies, or with `has_callees`, all that is sampled under any of them.
Run with_whole_function(Run run, const Quantity& function, bool has_callees);

}  // namespace pskit::psprocess
