#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/part.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Of a part that has times.
std::string phases_text(const Part& part, const Style& style);

// A row for each thread, and then one for each place where threads were blocked.
std::vector<std::string> waiting_text(const Waiting& waiting, const Style& style);

}  // namespace pskit::psprocess
