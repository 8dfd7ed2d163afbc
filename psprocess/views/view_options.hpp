#pragma once

#include <optional>
#include <string>

#include "psprocess/analysis/table.hpp"
#include "psprocess/summary/summary.hpp"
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
  bool timeline = false;
  bool own_code = false;

  bool is_by_region() const { return by == Keys{Key::kRegion}; }
  bool is_only_a_table() const {
    return by.size() > 1 || (!by.empty() && !is_task_or_region(by.front()));
  }
  // Whether any is asked for, other than a split.
  bool has_own_view() const { return has_listings() || call_graph || sharing || timeline; }
  bool has_listings() const { return source || assembly; }
};

struct ViewOptions {
  Style style;
  Sections sections;
  bool includes_source = true;  // the text of source files, in HTML
  bool is_only_summary = false;
  std::vector<std::string> inputs;
  std::vector<std::string> reading_options;

  Question question() const {
    return {inputs,           reading_options,   sections.by,    sections.has_listings(),
            sections.sharing, sections.own_code, includes_source};
  }
};

// What a view writes, in order. Joining them would hold a long report in memory twice.
using Pieces = std::vector<std::string>;

}  // namespace pskit::psprocess
