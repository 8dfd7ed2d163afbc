#include "psprocess/analysis/rollup.hpp"

#include <algorithm>

#include "psprocess/analysis/line_sums.hpp"

namespace pskit::psprocess {

std::vector<LineView> roll_up_in_place(const std::vector<SourceLine>& lines, Level level) {
  const auto kept = [](bool is_kept, std::string_view name) { return is_kept ? name : ""; };
  SumsOf<LineView> sums;
  if (level == Level::kLine) sums.reserve(lines.size());
  for (const SourceLine& line : lines) {
    sums.add({kept(level != Level::kFile || line.file == kUnknownName, line.module),
              kept(level == Level::kFile || level == Level::kLine, line.file),
              kept(level == Level::kFunction || level == Level::kLine, line.function),
              level == Level::kLine ? line.line : 0, line.samples});
  }
  std::vector<LineView> rows = std::move(sums).lines();
  std::ranges::stable_sort(rows, std::greater(), &LineView::samples);
  return rows;
}

std::vector<SourceLine> roll_up(const std::vector<SourceLine>& lines, Level level) {
  std::vector<SourceLine> rows;
  for (const auto& [module, file, function, line, samples] : roll_up_in_place(lines, level)) {
    rows.push_back({std::string(module), std::string(file), std::string(function), line, samples});
  }
  return rows;
}

}  // namespace pskit::psprocess
