#pragma once

#include <vector>

#include "libpsmeasure/record/pipeline/results.hpp"

namespace pskit {

// Books each lost sample once, in one report.
//
// All tasks share the buffers, so the kernel tells how many samples of an event were lost, but not
// whose. A task's total tells how many it lacks, however. So one that had started before a loss
// claims as many as it lacks, and the run's first task, which is the last to be reported, gets all
// that no other has claimed. The sum is exact, and so is each part where nothing else is missing.
class LostSamples {
 public:
  explicit LostSamples(size_t events) : by_event_(events) {}

  void add(const Loss& loss, uint64_t time);
  // For tasks that will not be reported again. Each has its totals already.
  void give_to_ended(std::vector<Results>& tasks);
  // For all the others. It settles nothing, so a checkpoint may call it.
  void give_to_open(std::vector<Results>& tasks) const;

 private:
  struct Pool {
    uint64_t unclaimed = 0;
    uint64_t last_loss_time = 0;
  };

  std::vector<Pool> by_event_;
};

}  // namespace pskit
