// share/xml/data/metrics.xml
#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Inputs that some CPUs define in ways that do not belong together.
struct Mismatch {
  std::vector<std::string> names;         // it concerns the formulas that have all of these
  std::vector<std::string> defined_with;  // parts of their definitions that show such a CPU
  std::string reason;
};

struct StandardMetrics {
  std::vector<Metric> metrics;  // one for each formula, the best first
  std::vector<Mismatch> mismatches;

  static StandardMetrics load_installed();
};

}  // namespace pskit
