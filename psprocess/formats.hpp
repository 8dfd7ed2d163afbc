// The one table of output formats.
#pragma once

#include <string>
#include <string_view>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/view_options.hpp"

namespace pskit::psprocess {

struct Format {
  std::string_view name;
  std::string_view help;
  // Null for XML, which keeps reports apart, and so needs no analysis.
  Pieces (*write)(const Analysis& analysis, const ViewOptions& options);
  bool shows_comparisons = false;  // and splits, and the notes on the numbers
  bool is_binary = false;
  bool lists_samples = false;  // each with its thread and time
  bool is_summarized = false;  // it is for people, so each function is one, and a summary is first
};

// Throws, naming the choices.
const Format& format_named(std::string_view name);
std::string format_help();

}  // namespace pskit::psprocess
