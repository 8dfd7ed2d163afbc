#pragma once

#include <vector>

#include "libpsmeasure/record/sources/kernel/samplers.hpp"

namespace pskit {

// Tells what the records were that did not fit the rings.
//
// A ring holds the samples of all events, and the records of threads and mappings too. From Linux
// 6.0 each event counts its own losses. Before that a ring gives only their sum, of which an event
// then gets as many as it lacks samples.
class LossCounter {
 public:
  explicit LossCounter(const std::vector<PlannedEvent>& events);

  // For each record of the rings.
  void follow(const Record& record);
  // A ring tells of an overflow only with its next record, so false does not rule one out.
  bool has_heard_of_loss() const { return overflowed_ > overflowed_when_counted_; }
  // Passes on a Loss for each event that has lost samples since the last call.
  void count(const std::vector<const Samplers*>& samplers, const RecordConsumer& consume);

  // The lost records that are no samples, as of the last count, where the kernel does not tell.
  uint64_t other_records() const;

 private:
  struct Tally {
    std::vector<Term> terms;
    uint64_t threshold = 0;
    uint64_t received = 0;
    uint64_t lost = 0;
  };

  uint64_t lost_so_far(size_t event, const std::vector<const Samplers*>& samplers) const;

  std::vector<Tally> by_event_;
  uint64_t overflowed_ = 0;
  uint64_t overflowed_when_counted_ = 0;
};

}  // namespace pskit
