#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/merge.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// The profiles among `sums` must be processed.
std::string text_view(const std::vector<Merged>& sums, const Style& style);

}  // namespace pskit::psprocess
