#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// Why some of a processed report's addresses have no name.
std::vector<std::string> mapping_notes(const Report& report);

// Why a processed report says less than its reader may have hoped, and how to get more.
std::vector<std::string> advice_on(const Report& report);

}  // namespace pskit::psprocess
