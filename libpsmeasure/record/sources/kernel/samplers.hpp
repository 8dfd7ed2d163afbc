#pragma once

#include <optional>
#include <vector>

#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/record/sources/kernel/ring_buffers.hpp"

namespace pskit {

// The events that write one thread's records, and those of all that it starts: for each CPU of
// the rings, a tracker and each term of each sampled event.
class Samplers {
 public:
  // With no scope, they sample this thread alone, from inside its process, with no tracker.
  Samplers(const std::vector<PlannedEvent>& events, const std::vector<CorePmu>& pmus, pid_t tid,
           Start start, std::optional<Scope> scope, RingBuffers& rings);

  // Of the sampled events. In a scope that starts late, they wait for this.
  void set_enabled(bool is_enabled) const;
  void enable_trackers() const;
  // By term.
  std::vector<Reading> read(size_t event) const;
  // The number of CPUs on which the event occurred.
  size_t cpus_used(size_t event) const;
  // Empty where the kernel does not count losses for each event.
  std::optional<uint64_t> lost_samples(size_t event) const;
  std::optional<uint64_t> lost_tracking_records() const;

 private:
  using ByCpu = std::vector<UniqueFd>;

  ByCpu trackers_;
  std::vector<std::vector<ByCpu>> events_;  // by event, then by term
};

}  // namespace pskit
