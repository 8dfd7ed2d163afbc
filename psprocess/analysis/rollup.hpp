// A profile's samples, summed by module, file, function or line.
#pragma once

#include <vector>

#include "libpsreport/report.hpp"

namespace pskit::psprocess {

enum class Level { kModule, kFile, kFunction, kLine };

// Hottest first. In each row, the fields that the level sums over are empty. A function, and an
// unknown file, keep their module.
std::vector<SourceLine> roll_up(const std::vector<SourceLine>& lines, Level level);

}  // namespace pskit::psprocess
