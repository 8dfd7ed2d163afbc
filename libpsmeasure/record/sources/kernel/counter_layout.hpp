#pragma once

#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"
#include "libpsmeasure/system/core_pmus.hpp"

namespace pskit {

// One by one.
void add_to(std::vector<Reading>& sums, const std::vector<Reading>& readings);

// `readings` are one event's, on different CPUs or kinds of core: together they cover the run.
Reading combine_cores(const std::vector<Reading>& readings);

// The weighted sum of the terms, each scaled up by the time that it had no counter.
CountOrReason count_of(const std::vector<Term>& terms, const std::vector<Reading>& readings);

// Which counters a list of events needs. It makes no system call.
//
// The terms of one event form a group, which the kernel runs all at once or not at all, so a
// difference is taken over the same stretch of the run; or several, if the planner has split them.
// A group whose terms a larger one holds shares that, which leaves each counter more of the time.
class CounterLayout {
 public:
  struct Counter {
    Encoding encoding;
    size_t leader;  // the first counter of its group
  };

  CounterLayout(const std::vector<PlannedEvent>& events, const std::vector<CorePmu>& pmus);

  const std::vector<Counter>& counters() const { return counters_; }
  // `readings` has one for each counter.
  CountOrReason count(size_t event, const std::vector<Reading>& readings) const;
  // What one thread's value of a counter, on one CPU, leaves of the event after whole periods.
  uint64_t last_period(size_t event, uint64_t threshold, size_t counter, uint64_t value) const;

 private:
  struct CounterGroup {
    std::vector<Encoding> terms;
    std::vector<std::vector<size_t>> counters;  // by term, then by kind of core
  };
  struct Placement {
    std::vector<Term> terms;
    std::vector<size_t> groups;  // by term
  };

  size_t group_for(const std::vector<Term>& terms, const std::vector<CorePmu>& pmus);
  // One for each kind of core.
  const std::vector<size_t>& counters_of(const Placement& placement, size_t term) const;

  std::vector<Counter> counters_;
  std::vector<CounterGroup> groups_;
  std::vector<Placement> placements_;
};

}  // namespace pskit
