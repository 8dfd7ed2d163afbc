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

// In the order of Level.
constexpr std::array kTitles = {"Module", "File", "Function", "Function:File:Line"};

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

std::string profile_table(const std::vector<SourceLine>& lines, Level level,
                          const std::string& title_suffix, const Style& style) {
  const std::vector<SourceLine> rows = roll_up(lines, level);
  uint64_t total = 0;
  for (const SourceLine& row : rows) total += row.samples;
  const std::set<std::string> ambiguous =
      level >= Level::kFunction ? names_in_several_modules(lines) : std::set<std::string>();
  const size_t digits = digits_for(total);
  const size_t label_width = style.columns.value_or(SIZE_MAX) - digits - 20;
  const char* title = kTitles[static_cast<size_t>(level)];

  std::string text = heading(fmt::format("{} Summary{}", title, title_suffix)) +
                     fmt::format("{:>{}}   Self %  Total %  {}\n", "Samples", digits, title);
  uint64_t so_far = 0;
  const auto add_row = [&](uint64_t samples, const std::string& label) {
    so_far += samples;
    text += fmt::format("{:>{}} {:>7.2f}% {:>7.2f}%  {}\n", samples, digits,
                        percent(samples, total), percent(so_far, total), label);
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + 1 < rows.size() && !style.shows_row(i, percent(rows[i].samples, total))) {
      add_row(total - so_far, rows_left_out(rows.size() - i));
      break;
    }
    add_row(rows[i].samples, label_of(rows[i], level, ambiguous, label_width));
  }
  return text;
}

std::vector<std::string> profile_tables(const Profile& profile, const Style& style) {
  std::vector<std::string> tables;
  if (profile.total_samples() == 0) return tables;
  for (const Level level : {Level::kModule, Level::kFile, Level::kFunction, Level::kLine}) {
    tables.push_back(profile_table(profile.source.value().lines, level, "", style));
  }
  return tables;
}

}  // namespace pskit::psprocess
