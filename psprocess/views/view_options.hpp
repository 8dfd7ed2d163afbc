#pragma once

#include <optional>
#include <string>

#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// What text shows of a profile in place of its four tables.
struct Sections {
  bool call_graph = false;
  bool by_region = false;
  bool source = false;
  bool assembly = false;
  std::optional<std::string> function;  // whose source or assembly; else the hottest ones'
};

struct ViewOptions {
  Style style;
  Sections sections;
  bool includes_source = true;  // the text of source files, in HTML
};

}  // namespace pskit::psprocess
