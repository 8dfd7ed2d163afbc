#include "psprocess/views/profile_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/counts_text.hpp"
#include "psprocess/analysis/rollup.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kRowsOnTerminal = 20;

struct Table {
  Level level;
  const char* title;
};
constexpr std::array kTables = {Table{Level::kModule, "Module"}, Table{Level::kFile, "File"},
                                Table{Level::kFunction, "Function"},
                                Table{Level::kLine, "Function:File:Line"}};

// The functions that a name alone does not identify.
std::set<std::string> names_in_several_modules(const std::vector<SourceLine>& lines) {
  std::set<std::string> seen;
  std::set<std::string> repeated = {kUnknownName};
  for (const SourceLine& row : roll_up(lines, Level::kFunction)) {
    if (!seen.insert(row.function).second) repeated.insert(row.function);
  }
  return repeated;
}

std::string line_label(const SourceLine& row, size_t width) {
  std::string file = printable(row.file);
  const std::string function = printable(row.function);
  const std::string line = row.line == 0 ? "?" : std::to_string(row.line);
  if (function.size() + file.size() + line.size() + 2 > width) file = base_name(file);
  const size_t rest = width - std::min(width, file.size() + line.size() + 2);
  return fmt::format("{}:{}:{}", shortened(function, rest), file, line);
}

std::string label_of(const SourceLine& row, Level level, const std::set<std::string>& ambiguous,
                     size_t width) {
  if (level == Level::kModule) return shortened(printable(row.module), width);
  const bool needs_module =
      level == Level::kFile ? row.file == kUnknownName : ambiguous.contains(row.function);
  const std::string suffix = needs_module ? "  in " + printable(base_name(row.module)) : "";
  width -= std::min(width, suffix.size());
  if (level == Level::kLine) return line_label(row, width) + suffix;
  return shortened(printable(level == Level::kFile ? row.file : row.function), width) + suffix;
}

}  // namespace

std::vector<std::string> profile_tables(const Profile& profile, const Style& style) {
  const uint64_t total = profile.total_samples();
  if (total == 0) return {};
  const std::vector<SourceLine>& lines = profile.source.value().lines;
  const std::set<std::string> ambiguous = names_in_several_modules(lines);
  const size_t digits = std::max<size_t>(8, std::to_string(total).size());
  const auto percent = [&](uint64_t samples) {
    return 100 * static_cast<double>(samples) / static_cast<double>(total);
  };
  const auto row_text = [&](uint64_t samples, uint64_t so_far, const std::string& label) {
    return fmt::format("{:>{}} {:>7.2f}% {:>7.2f}%  {}\n", samples, digits, percent(samples),
                       percent(so_far), label);
  };
  const size_t label_width = style.columns ? *style.columns - digits - 20 : SIZE_MAX;

  std::vector<std::string> tables;
  for (const auto& [level, title] : kTables) {
    std::string text = heading(fmt::format("{} Summary", title)) +
                       fmt::format("{:>{}}   Self %  Total %  {}\n", "Samples", digits, title);
    const std::vector<SourceLine> rows = roll_up(lines, level);
    uint64_t so_far = 0;
    size_t shown = 0;
    for (const SourceLine& row : rows) {
      const bool is_cut = style.least_percent ? percent(row.samples) < *style.least_percent
                                              : style.columns && shown == kRowsOnTerminal;
      if (is_cut && shown + 1 < rows.size()) break;
      so_far += row.samples;
      ++shown;
      text += row_text(row.samples, so_far, label_of(row, level, ambiguous, label_width));
    }
    if (shown < rows.size()) {
      text += row_text(total - so_far, total,
                       fmt::format("({} more; -t 0 shows all)", with_commas(rows.size() - shown)));
    }
    tables.push_back(std::move(text));
  }
  return tables;
}

}  // namespace pskit::psprocess
