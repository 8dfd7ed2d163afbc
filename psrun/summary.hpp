#pragma once

#include <string>
#include <vector>

#include "psrun/inheritance.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

// --report. psprocess makes the summary, since only it links libbfd. Where it is not installed,
// the reports are shown in the text format.
void print_summary(const std::vector<std::string>& files, Format format,
                   const Inheritance& inheritance);

}  // namespace pskit::psrun
