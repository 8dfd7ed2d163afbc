#pragma once

#include <optional>
#include <string>

#include "psprocess/analysis/table.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// What text shows of a profile in place of its four tables.
struct Sections {
  bool call_graph = false;
  bool source = false;
  bool assembly = false;
  std::optional<std::string> function;  // whose source or assembly; else the hottest ones'
  Keys by{};
  bool sharing = false;

  bool is_by_region() const { return by == Keys{Key::kRegion}; }
  // One label other than data has a view of its own, beside its table. Other keys have only the
  // table.
  bool is_only_a_table() const {
    return by.size() > 1 || (!by.empty() && (is_code(by.front()) || by.front() == Key::kData));
  }
  bool has_listings() const { return source || assembly; }
};

struct ViewOptions {
  Style style;
  Sections sections;
  bool includes_source = true;  // the text of source files, in HTML
};

}  // namespace pskit::psprocess
