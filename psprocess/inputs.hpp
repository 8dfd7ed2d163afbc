#pragma once

#include <functional>
#include <string>
#include <vector>

#include "libpsreport/report.hpp"

namespace pskit::psprocess {

// Passes on each report of each input. A file that is named twice is read once.
void read_inputs(const std::vector<std::string>& inputs,
                 const std::function<void(Report)>& consume);

}  // namespace pskit::psprocess
