#pragma once

#include <optional>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/record/sources/kernel/ring_buffers.hpp"

namespace pskit {

// A layout's counters, open on one thread and inherited by all that it starts.
//
// In a split run, each of those threads sends its final readings through a ring, which the kernel
// gives only to an event that is bound to a CPU. Each counter then has a part for each CPU.
class Counters {
 public:
  // From a reading for each part to one for each counter.
  static std::vector<Reading> by_counter(const std::vector<Reading>& parts, size_t counters);

  // With no scope, they count this thread alone. In a split run, the parts' final readings come to
  // `rings`, indexed from `first_index`.
  Counters(const CounterLayout& layout, pid_t tid, Start start, std::optional<Scope> scope = {},
           RingBuffers* rings = nullptr, size_t first_index = 0);

  size_t open_parts() const;
  void set_enabled(bool is_enabled) const;
  // Notes a reading that has been booked elsewhere.
  void set_aside(size_t part, const Reading& reading) { set_aside_[part] += reading; }
  // For each part, the sum over all the threads, less what was set aside.
  std::vector<Reading> read() const;
  // In a split run. Empty where the kernel does not count them.
  std::optional<uint64_t> lost_final_readings() const { return records_lost_by(fds_); }

 private:
  std::vector<UniqueFd> fds_;  // by CPU, then by counter; empty where a core lacks the event
  std::vector<Reading> set_aside_;
};

}  // namespace pskit
