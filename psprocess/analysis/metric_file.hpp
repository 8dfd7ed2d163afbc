#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// PerfSuite's <psmetrics>. An expression may be MathML with <apply>, or its tokens in postfix
// order.
std::vector<Metric> read_metric_file(const std::string& path);

}  // namespace pskit::psprocess
