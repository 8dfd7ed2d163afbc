#pragma once

#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// Of n samples, chance alone moves the count by 1/sqrt(n): 18% at this many.
inline constexpr uint64_t kFewestSamplesForMetric = 30;

// Adds a column for each metric whose events the table has. Only events with equal `workloads` may
// share a metric. `report` describes the machine. A row's CPU time is that of a clock's column.
void add_metric_columns(Table& table, const std::vector<size_t>& workloads, const Report& report,
                        const std::vector<Metric>& own, const MetricLibrary& library);

}  // namespace pskit::psprocess
