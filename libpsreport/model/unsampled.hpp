// The books of a sampled event. Its total is the samples and the lost samples, times the period,
// plus what is unsampled: kOtherDomain, kLastPeriods, and kUnsampled for all with no known cause.
#pragma once

#include "libpsreport/model/report.hpp"

namespace pskit {

// What threads did after their last whole period on each CPU, in the event's unit.
struct LastPeriods {
  uint64_t amount = 0;
  bool is_exact = false;  // else it is the most that so many threads can have left
};

// Stores the causes that the measurement shows, so that a sum of reports has their sum.
void explain_unsampled(Report& report, size_t column, LastPeriods last_periods);

// Adds the three parts, which together are exactly what the column's total has beyond its samples.
void add_unsampled(const Report& report, size_t column, Caveats& caveats);

}  // namespace pskit
