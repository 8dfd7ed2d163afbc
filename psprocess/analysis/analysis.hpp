// All that the views show.
#pragma once

#include <optional>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/budget.hpp"
#include "psprocess/analysis/comparison.hpp"
#include "psprocess/analysis/joining.hpp"
#include "psprocess/analysis/listing.hpp"
#include "psprocess/analysis/numbers.hpp"
#include "psprocess/analysis/part.hpp"

namespace pskit::psprocess {

struct Analysis {
  const MetricLibrary& metrics;
  Symbolizer& symbolizer;
  SourceFiles& sources;
  std::vector<Part> parts{};
  std::vector<Join> joins{};  // of those parts
  std::vector<Part> baseline{};
  std::optional<Comparison> comparison{};
  Budget budget{};
  std::vector<Finding> findings{};  // of that

  const Join& join_of(const Part& part) const;
  // `join` must be of profiles.
  Lister lister_of(const Join& join) const { return {join, symbolizer, sources}; }
  Clocks clocks() const;
  // All that some view may show.
  std::set<std::string_view> function_names() const;
  // Throws, with a suggestion, unless functions_called() finds it in some profile.
  void require_function(const std::string& name) const;
};

}  // namespace pskit::psprocess
