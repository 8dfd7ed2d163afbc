#pragma once

#include <vector>

#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/regions/layout.hpp"

namespace pskit {

// How a thread counts a plan's events for itself: which counters it reads, and how their readings
// become counts. It makes no system call.
class ThreadEvents {
 public:
  ThreadEvents(const Plan& plan, const std::vector<CorePmu>& pmus);

  // All of the plan's, in its order.
  const std::vector<PlannedEvent>& events() const { return events_; }
  const std::vector<layout::Counter>& counters() const { return counters_; }
  const layout::Requests& requests() const { return requests_; }

  // `readings` has one for each counter. `counter_error` is the errno with which the thread's perf
  // events failed, or 0.
  CountOrReason count(size_t event, const std::vector<Reading>& readings, int counter_error) const;

 private:
  enum class Counting { kPerf, kUsage, kOtherComponent, kSamplersNeedCounters, kSimulation };

  static std::vector<Counting> countings_of(const Plan& plan);
  std::vector<PlannedEvent> events_of(Counting counting) const;

  std::vector<PlannedEvent> events_;
  std::string simulator_;
  std::vector<Counting> countings_;
  CounterLayout layout_;
  std::vector<size_t> places_;  // of each event, among those that are counted alike
  std::vector<layout::Counter> counters_;
  layout::Requests requests_;
};

}  // namespace pskit
