#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/numbers.hpp"
#include "psprocess/names/function_labels.hpp"

namespace pskit::psprocess {

// How text views are laid out. Only a terminal gets less than everything.
struct Style {
  std::optional<size_t> columns;  // of the terminal
  std::optional<double> least_percent;
  bool shows_machine = true;
  bool uses_color = false;
  size_t most_rows = 20;                   // of a table, on a terminal
  const FunctionLabels* labels = nullptr;  // on a terminal
  Clocks clocks{};

  // It leaves room for a table's figures, and for a file and line.
  size_t label_width() const { return std::clamp<size_t>(columns.value_or(124), 80, 134) - 44; }
  // Printable, and on a terminal its label.
  std::string function(std::string_view name) const;
  // The same, not yet made printable.
  std::string_view label_of(std::string_view function) const;

  // Whether a table goes on to a row with this index and this share.
  bool shows_row(size_t index, double share, size_t rows_on_terminal = SIZE_MAX) const {
    return least_percent ? share >= *least_percent
                         : !columns || index < std::min(rows_on_terminal, most_rows);
  }
};

enum class Color { kPlain, kStrong, kFaint, kWarm, kHot, kGood };

std::string colored(const std::string& text, Color color, const Style& style);
// Cut off at the terminal's edge.
std::string clipped(const std::string& line, const Style& style);

double percent(uint64_t part, uint64_t total);
// A simulation has each event, and takes no samples.
inline const char* samples_title(Origin origin) {
  return origin == Origin::kSimulated ? "Events" : "Samples";
}

// The width of a column of samples.
size_t digits_for(uint64_t total);
std::string rows_left_out(size_t count);

// The terminal's width, where standard output is one.
std::optional<size_t> terminal_columns();

// Fits a printable text into `width`, without its middle. Functions have their labels instead.
std::string shortened(const std::string& text, size_t width);

// The same for a command line, which first loses its folders and its options.
std::string shortened_command(const std::string& command, size_t width);

// A heading, and the sentences under it; empty where there are none.
std::string paragraphs(const std::string& title, const std::vector<std::string>& sentences,
                       const Style& style);

}  // namespace pskit::psprocess
