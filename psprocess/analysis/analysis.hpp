// All that the views show.
#pragma once

#include <vector>

#include "libpsreport/metrics.hpp"
#include "psprocess/analysis/listing.hpp"
#include "psprocess/analysis/merge.hpp"

namespace pskit::psprocess {

// The sum of alike reports, processed.
struct Part {
  Merged merged;
  std::vector<Module> modules{};  // of its profile, when that was raw

  const Report& report() const { return merged.report; }
  const Profile* profile() const { return std::get_if<Profile>(&merged.report.data); }
};

struct Analysis {
  std::vector<Part> parts;
  const MetricLibrary& metrics;
  Symbolizer& symbolizer;
  SourceFiles& sources;

  // `part` must have a profile.
  Lister lister_of(const Part& part) const {
    return {*part.profile(), part.modules, symbolizer, sources};
  }
};

}  // namespace pskit::psprocess
