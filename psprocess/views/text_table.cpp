#include "psprocess/views/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit::psprocess {

std::string TextTable::text(const Style& style) const {
  constexpr size_t kNarrowestLabel = 24;
  std::vector<size_t> widths(rows_.front().cells.size() - 1);
  for (const Row& row : rows_) {
    for (size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], printable(row.cells[i]).size());
  }
  std::string text = heading(printable(title_));
  for (const Row& row : rows_) {
    std::string line;
    for (size_t i = 0; i < widths.size(); ++i)
      line += fmt::format("{:>{}}  ", printable(row.cells[i]), widths[i]);
    // A function's label is never cut, since it might then pass for another's.
    const size_t room = std::max(style.columns.value_or(SIZE_MAX),
                                 line.size() + std::max(kNarrowestLabel, style.label_width())) -
                        line.size();
    text += colored(line + shortened(printable(row.cells.back()), room), row.color, style) + "\n";
  }
  return text + (left_out_ > 0 ? rows_left_out(left_out_) + "\n" : "");
}

std::string table_title(const Quantity& quantity) {
  if (quantity.scope == Quantity::Scope::kFunction) return "Functions: " + quantity.name;
  if (quantity.scope == Quantity::Scope::kData) return "Data: " + quantity.name;
  if (quantity.scope == Quantity::Scope::kCategory) return "Categories: " + quantity.name;
  return quantity.scope == Quantity::Scope::kRun ? "Events and Metrics" : "Regions";
}

std::string row_label(const Quantity& quantity, const Style& style) {
  if (quantity.scope == Quantity::Scope::kFunction && style.labels != nullptr)
    return std::string(style.labels->label_of(quantity.place));
  if (quantity.scope == Quantity::Scope::kRegion) return quantity.place + ": " + quantity.name;
  return quantity.scope == Quantity::Scope::kRun ? quantity.name : quantity.place;
}

}  // namespace pskit::psprocess
