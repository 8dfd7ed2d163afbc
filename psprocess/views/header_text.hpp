#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/merge.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// The sections above the numbers: what ran, where, how it was measured, and what to beware of.
std::vector<std::string> header_sections(const Merged& merged, const Style& style);

}  // namespace pskit::psprocess
