#pragma once

#include <random>
#include <set>

#include "libpsreport/model/profile.hpp"

namespace pskit {

// With these, a profile takes under 40 MB of memory, and its report under 20 MB.
struct ProfileLimits {
  size_t stacks = 300000;         // nodes of the prefix tree
  size_t frames = 25000000;       // over all samples: half of what psprocess reads
  size_t samples = 500000;        // distinct pairs of stack and labels, that have no time
  size_t label_bytes = 4000000;   // of the threads' and processes' names
  size_t timed_samples = 250000;  // such pairs that have one
};

// Keeps a growing profile within its limits, by dropping the detail that the fewest samples have.
// The totals of each address and region stay exact, and the profile shows what was dropped:
//
// - With too many stacks, a rare one keeps the outer callers that it shares with many samples, and
//   its sampled code. One frame, kCoarsenedName, stands for those between. So main() and the hot
//   paths keep their inclusive cost, which cutting the outer callers would take from them.
// - With too many samples that have a time, a random half lose it. The slices stay as fine.
// - With too many others, or names, the lightest threads become one in each process, and the
//   lightest processes one in all.
//
// Each round frees at least half the room, so its cost is spread over many samples. What cannot be
// dropped, such as a huge number of distinct addresses, raises the limit instead.
class Coarsener {
 public:
  explicit Coarsener(ProfileLimits limits = {}) : limits_(limits) {}

  // After each sample. Returns whether it coarsened: then ids of stacks and labels are void, and
  // a thread or process may be gone from the profile. Those of modules and locations always hold.
  bool keep_within_limits(Profile& profile);
  // After any other change than the adding of samples.
  void recount(const Profile& profile);

 private:
  void count_new(const Profile& profile);
  void coarsen_stacks(Profile& profile);
  void coarsen_threads(Profile& profile) const;

  ProfileLimits limits_;
  SampleId counted_samples_ = 0;
  LabelsId counted_labels_ = 0;
  std::set<TaskKey> counted_threads_;
  std::set<TaskKey> counted_processes_;
  size_t timed_samples_ = 0;
  std::minstd_rand random_;
  size_t frames_ = 0;
  size_t label_bytes_ = 0;
};

}  // namespace pskit
