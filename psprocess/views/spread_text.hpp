#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/spread.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

std::vector<std::string> spread_text(const Spread& spread, const Style& style);

}  // namespace pskit::psprocess
