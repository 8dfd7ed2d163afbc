#pragma once

#include <vector>

#include "common/unique_fd.hpp"
#include "libpshwpc/engines/kernel/counter_layout.hpp"
#include "libpshwpc/engines/kernel/perf_event.hpp"
#include "libpshwpc/engines/kernel/record_stream.hpp"

namespace pskit {

// A layout's counters, open on one thread and inherited by all that it starts.
class Counters {
 public:
  // In a split run, each of those threads sends its final readings to `stream`, indexed from
  // `first_index`.
  Counters(const CounterLayout& layout, pid_t tid, Start start, Scope scope, RecordStream& stream,
           size_t first_index);

  void enable_all() const;
  // Notes a reading that has been booked elsewhere.
  void set_aside(size_t counter, const Reading& reading) { set_aside_[counter] += reading; }
  // The sum over all the threads, less what was set aside.
  std::vector<Reading> read() const;

 private:
  std::vector<UniqueFd> fds_;  // empty for a kind of core that lacks the event
  std::vector<Reading> set_aside_;
};

}  // namespace pskit
