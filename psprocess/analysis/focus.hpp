#pragma once

#include <vector>

#include "common/pattern.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// --focus and --ignore. A pattern matches a function if it is found in its symbol or in the name
// that its source gives it, or if it is the function's label.
struct Focus {
  std::vector<Pattern> focus{};
  std::vector<Pattern> ignore{};

  bool is_given() const { return !focus.empty() || !ignore.empty(); }
  // Of a named report, keeps the samples and calls whose stacks hold a function that `focus`
  // matches, and none that `ignore` does. A caveat counts the rest.
  void apply(Report& report) const;
};

}  // namespace pskit::psprocess
