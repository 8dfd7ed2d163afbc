#pragma once

#include <vector>

#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/regions/layout.hpp"

namespace pskit {

// How a thread counts a plan's events for itself: which sources it reads, and how their readings
// become counts. It makes no system call.
class ThreadEvents {
 public:
  ThreadEvents(const Plan& plan, const std::vector<CorePmu>& pmus);

  // All of the plan's, in its order.
  const std::vector<PlannedEvent>& events() const { return events_; }
  const std::vector<board::Source>& sources() const { return sources_; }
  const board::Requests& requests() const { return requests_; }

  // `readings` has one for each source. `counter_error` is the errno with which the thread's perf
  // events failed, or 0.
  CountOrReason count(size_t event, const std::vector<Reading>& readings, int counter_error) const;

 private:
  enum class Way { kPerf, kUsage, kOtherComponent, kSamplersNeedCounters, kSimulation };

  static std::vector<Way> ways_of(const Plan& plan);
  std::vector<PlannedEvent> events_of(Way way) const;

  std::vector<PlannedEvent> events_;
  std::vector<Way> ways_;
  CounterLayout layout_;
  std::vector<size_t> places_;  // of each event, among those that are counted in its way
  std::vector<board::Source> sources_;
  board::Requests requests_;
};

// The time that one of a clock's units stands for.
inline uint64_t nanoseconds_in_unit(const Event& event) { return event.unit == "us" ? 1000 : 1; }

}  // namespace pskit
