// A profile's samples, summed by module, file, function or line.
#pragma once

#include <string_view>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

enum class Level { kModule, kFile, kFunction, kLine };

// Hottest first. In each row, the fields that the level sums over are empty. A function, and an
// unknown file, keep their module.
std::vector<SourceLine> roll_up(const std::vector<SourceLine>& lines, Level level);

// A SourceLine whose names belong to others.
struct LineView {
  std::string_view module;
  std::string_view file;
  std::string_view function;
  uint64_t line = 0;
  uint64_t samples = 0;
};

// The same, with no copies of the names, which stay those of `lines`.
std::vector<LineView> roll_up_in_place(const std::vector<SourceLine>& lines, Level level);

}  // namespace pskit::psprocess
