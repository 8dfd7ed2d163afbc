#include "psprocess/views/profile_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_set>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/rollup.hpp"

namespace pskit::psprocess {
namespace {

// In the order of Level.
constexpr std::array kTitles = {"Module", "File", "Function", "Function:File:Line"};

using NameSet = std::unordered_set<std::string_view>;

// The functions that a name alone does not identify.
NameSet names_in_several_modules(const std::vector<SourceLine>& lines) {
  NameSet repeated = {kUnknownName};
  const auto is_elsewhere = [&](const SourceLine& line) {
    return line.module != lines.front().module;
  };
  if (std::ranges::none_of(lines, is_elsewhere)) return repeated;
  NameSet seen;
  for (const LineView& row : roll_up_in_place(lines, Level::kFunction)) {
    if (!seen.insert(row.function).second) repeated.insert(row.function);
  }
  return repeated;
}

std::string line_label(const LineView& row, size_t width) {
  std::string file = printable(row.file);
  std::string function = printable(row.function);
  const std::string line = row.line == 0 ? "?" : std::to_string(row.line);
  if (function.size() + file.size() + line.size() + 2 > width) {
    file = base_name(file);
    function = shortened(function, width - std::min(width, file.size() + line.size() + 2));
  }
  return std::move(function.append(":").append(file).append(":").append(line));
}

std::string label_of(const LineView& row, Level level, const NameSet& ambiguous, size_t width) {
  if (level == Level::kModule) return shortened(printable(row.module), width);
  const bool needs_module =
      level == Level::kFile ? row.file == kUnknownName : ambiguous.contains(row.function);
  const std::string suffix = needs_module ? "  in " + printable(base_name(row.module)) : "";
  width -= std::min(width, suffix.size());
  if (level == Level::kLine) return line_label(row, width) + suffix;
  return shortened(printable(level == Level::kFile ? row.file : row.function), width) + suffix;
}

// As "{:>7.2f}%" gives it, but several times sooner.
void append_percent(double value, std::string& text) {
  std::array<char, 32> digits{};
  const auto length = static_cast<size_t>(
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 2).ptr -
      digits.begin());
  text.append(8 - std::min<size_t>(length, 7), ' ').append(digits.data(), length).push_back('%');
}

}  // namespace

std::string profile_table(const std::vector<SourceLine>& lines, Level level,
                          const std::string& title_suffix, const Style& style) {
  const std::vector<LineView> rows = roll_up_in_place(lines, level);
  uint64_t total = 0;
  size_t bytes = 0;
  for (const LineView& row : rows) {
    total += row.samples;
    bytes += row.file.size() + row.function.size() + 48;
  }
  const NameSet ambiguous = level >= Level::kFunction ? names_in_several_modules(lines) : NameSet();
  const size_t digits = digits_for(total);
  const size_t label_width = style.columns.value_or(SIZE_MAX) - digits - 20;
  const char* title = kTitles[static_cast<size_t>(level)];

  std::string text = heading(fmt::format("{} Summary{}", title, title_suffix)) +
                     fmt::format("{:>{}}   Self %  Total %  {}\n", "Samples", digits, title);
  text.reserve(text.size() + bytes);
  uint64_t so_far = 0;
  const auto add_row = [&](uint64_t samples, const std::string& label) {
    so_far += samples;
    const std::string count = std::to_string(samples);
    text.append(digits - count.size(), ' ').append(count);
    append_percent(percent(samples, total), text);
    append_percent(percent(so_far, total), text);
    text.append("  ").append(label).push_back('\n');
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
