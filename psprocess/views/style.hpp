#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace pskit::psprocess {

// How text views are laid out. Only a terminal gets less than everything.
struct Style {
  std::optional<size_t> columns;  // of the terminal
  std::optional<double> least_percent;
  bool shows_machine = true;
};

// The terminal's width, where standard output is one.
std::optional<size_t> terminal_columns();

// Fits a printable name into `width`: first without its template and function arguments, then
// without its middle.
std::string shortened(const std::string& name, size_t width);

// A heading, and the sentences under it; empty where there are none.
std::string paragraphs(const std::string& title, const std::vector<std::string>& sentences,
                       const Style& style);

}  // namespace pskit::psprocess
