// The reports that the library writes itself.
#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "libpshwpc/setup.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"

namespace pskit::api {

// Gives the results their counts, or their profiles' totals.
void add_counts(const Plan& plan, const std::vector<CountOrReason>& by_event, Results& results);

// Of the calling process.
struct MeasuredSpan {
  std::chrono::system_clock::time_point started{};
  uint64_t nanoseconds = 0;
  CpuTime cpu;
  unsigned thread = 0;
};
Report make_report(const Setup& setup, Results results, const MeasuredSpan& span);

// RUSAGE_SELF or RUSAGE_THREAD.
CpuTime cpu_time_of(int who);

// Names files as psrun does. A name that is taken gets a number, unless the user gave all of it.
class ReportFiles {
 public:
  // Returns the path. Throws a CodedError.
  std::string write(const Setup& setup, const std::string& output, const Report& report);

 private:
  std::string last_name_;
  unsigned uses_of_name_ = 0;
};

}  // namespace pskit::api
