#include "psprocess/analysis/rollup.hpp"

#include <algorithm>

#include "psprocess/analysis/line_sums.hpp"

namespace pskit::psprocess {

std::vector<SourceLine> roll_up(const std::vector<SourceLine>& lines, Level level) {
  LineSums sums;
  for (const SourceLine& line : lines) {
    const bool keeps_module = level != Level::kFile || line.file == kUnknownName;
    const bool keeps_file = level == Level::kFile || level == Level::kLine;
    const bool keeps_function = level == Level::kFunction || level == Level::kLine;
    sums.add({keeps_module ? line.module : "", keeps_file ? line.file : "",
              keeps_function ? line.function : "", level == Level::kLine ? line.line : 0,
              line.samples});
  }
  std::vector<SourceLine> rows = sums.lines();
  std::ranges::stable_sort(rows, std::greater(), &SourceLine::samples);
  return rows;
}

}  // namespace pskit::psprocess
