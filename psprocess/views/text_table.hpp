#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/observation.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Columns of figures, each as wide as its widest, and then a label.
class TextTable {
 public:
  TextTable(std::string title, std::vector<std::string> header) : title_(std::move(title)) {
    add(std::move(header));
  }

  void add(std::vector<std::string> cells, Color color = Color::kPlain) {
    rows_.push_back({std::move(cells), color});
  }
  size_t size() const { return rows_.size() - 1; }
  void leave_out_row() { ++left_out_; }
  std::string text(const Style& style) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    Color color;
  };

  std::string title_;
  std::vector<Row> rows_;
  size_t left_out_ = 0;
};

// Quantities are shown in tables of one scope, and for functions, of one event.
std::string table_title(const Quantity& quantity);
std::string row_label(const Quantity& quantity, const Style& style);
inline std::string amount_text(double value, const Quantity& quantity, const Style& style) {
  return amount_text(value, quantity.name, quantity.is_metric, style.clocks);
}

}  // namespace pskit::psprocess
