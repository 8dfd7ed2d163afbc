#include "psprocess/views/row_labels.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "common/escape.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

std::string line_label(const Row& row, const Style& style) {
  constexpr size_t kRoomForNumber = 16;
  std::string label;
  label.reserve(row.function.size() + row.file.size() + kRoomForNumber);
  append_printable(style.label_of(row.function), label);
  label += ':';
  append_printable(style.columns ? std::string_view(base_name(row.file)) : row.file, label);
  label += ':';
  label += row.line == 0 ? "?" : std::to_string(row.line);
  return label;
}

}  // namespace

RowLabels::RowLabels(std::span<const Row> rows, const Style& style)
    : style_(style), ambiguous_{kUnknownName} {
  const auto is_elsewhere = [&](const Row& row) { return row.module != rows.front().module; };
  if (std::ranges::none_of(rows, is_elsewhere)) return;
  std::unordered_map<std::string_view, std::string_view> modules;
  for (const Row& row : rows) {
    const std::string_view first = modules.try_emplace(row.function, row.module).first->second;
    if (first != row.module) ambiguous_.insert(row.function);
  }
}

std::string_view RowLabels::title_of(Key key) {
  constexpr std::array kTitles = {"Module", "File",     "Function", "Function:File:Line",
                                  "Rank",   "Process",  "Thread",   "Region",
                                  "Data",   "State",    "Cause",    "Target",
                                  "Time",   "Category", "Call",     "Address"};
  return kTitles.at(static_cast<size_t>(key));
}

std::string RowLabels::text_of(const Row& row, Key key, size_t width) const {
  if (key == Key::kRegion) return shortened(region_label(row.labels->region), width);
  if (key == Key::kProcess) {
    const std::string text = printable(row.text_of(key));
    const size_t command = std::min(text.find(' '), text.size() - 1) + 1;
    return text.substr(0, command) +
           shortened_command(text.substr(command), width - std::min(width, command));
  }
  const bool needs_module = key == Key::kFile ? row.file == kUnknownName
                                              : (key == Key::kFunction || key == Key::kLine) &&
                                                    ambiguous_.contains(row.function);
  const std::string suffix = needs_module ? "  in " + printable(base_name(row.module)) : "";
  width -= std::min(width, suffix.size());
  if (key == Key::kLine) return line_label(row, style_) + suffix;
  if (key == Key::kFunction || key == Key::kCall) return style_.function(row.text_of(key)) + suffix;
  return shortened(printable(row.text_of(key)), width) + suffix;
}

std::string region_label(std::string_view path) {
  return path.empty() ? "(outside all regions)" : printable(path);
}

}  // namespace pskit::psprocess
