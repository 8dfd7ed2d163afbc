// All that the views show.
#pragma once

#include <optional>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/budget.hpp"
#include "psprocess/analysis/comparison.hpp"
#include "psprocess/analysis/listing.hpp"
#include "psprocess/analysis/merge.hpp"
#include "psprocess/analysis/spread.hpp"

namespace pskit::psprocess {

// The sum of alike reports, processed.
struct Part {
  Merged merged;
  std::vector<Module> modules{};  // of its profile, when that was raw
  std::optional<Spread> spread{};

  const Report& report() const { return merged.report; }
  const Profile* profile() const { return std::get_if<Profile>(&merged.report.data); }
};

struct Analysis {
  const MetricLibrary& metrics;
  Symbolizer& symbolizer;
  SourceFiles& sources;
  std::vector<Part> parts{};
  std::vector<Part> baseline{};
  std::optional<Comparison> comparison{};
  std::vector<Finding> findings{};  // of the budget

  // `part` must have a profile.
  Lister lister_of(const Part& part) const {
    return {*part.profile(), part.modules, symbolizer, sources};
  }
};

}  // namespace pskit::psprocess
