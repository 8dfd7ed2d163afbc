#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pskit::psprocess {

// How text views are laid out. Only a terminal gets less than everything.
struct Style {
  std::optional<size_t> columns;  // of the terminal
  std::optional<double> least_percent;
  bool shows_machine = true;
  bool uses_color = false;

  // Whether a table goes on to a row with this index and this share.
  bool shows_row(size_t index, double share, size_t rows_on_terminal = 20) const {
    return least_percent ? share >= *least_percent : !columns || index < rows_on_terminal;
  }
};

enum class Color { kPlain, kStrong, kFaint, kWarm, kHot, kGood };

std::string colored(const std::string& text, Color color, const Style& style);
// Cut off at the terminal's edge.
std::string clipped(const std::string& line, const Style& style);

double percent(uint64_t part, uint64_t total);
// The width of a column of samples.
size_t digits_for(uint64_t total);
std::string rows_left_out(size_t count);

// The terminal's width, where standard output is one.
std::optional<size_t> terminal_columns();

// Fits a printable name into `width`: first without its template and function arguments, then
// without its middle.
std::string shortened(const std::string& name, size_t width);

// The same for a command line, which first loses its folders and its options.
std::string shortened_command(const std::string& command, size_t width);

// A heading, and the sentences under it; empty where there are none.
std::string paragraphs(const std::string& title, const std::vector<std::string>& sentences,
                       const Style& style);

}  // namespace pskit::psprocess
