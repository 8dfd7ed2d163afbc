#pragma once

#include <optional>
#include <string>

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// What to show of a profile in place of its four tables.
struct Sections {
  bool call_graph = false;
  bool by_region = false;
  bool source = false;
  bool assembly = false;
  std::optional<std::string> function;  // whose source or assembly; else the hottest ones'
};

// Throws where no report has what `sections` asks for.
std::string text_view(const Analysis& analysis, const Sections& sections, const Style& style);

}  // namespace pskit::psprocess
