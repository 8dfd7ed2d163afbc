#pragma once

#include <optional>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/record/sources/kernel/record_stream.hpp"

namespace pskit {

// The events that write one thread's records, and those of all that it starts: for each CPU, a
// tracker and each term of each sampled event. The kernel maps no ring for an inherited event
// unless it is bound to a CPU.
class Samplers {
 public:
  Samplers(const std::vector<PlannedEvent>& events, const std::vector<CorePmu>& pmus, pid_t tid,
           Start start, Scope scope, RecordStream& stream);

  void enable_all() const;
  // By term.
  std::vector<Reading> read(size_t event) const;
  // Empty where the kernel does not count losses for each event.
  std::optional<uint64_t> lost_samples(size_t event) const;
  std::optional<uint64_t> lost_tracking_records() const;

 private:
  using ByCpu = std::vector<UniqueFd>;

  ByCpu trackers_;
  std::vector<std::vector<ByCpu>> events_;  // by event, then by term
};

}  // namespace pskit
