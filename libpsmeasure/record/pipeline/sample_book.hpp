#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/processes/process_tracker.hpp"
#include "libpsreport/model/stack_sums.hpp"

namespace pskit {

// All that is known of one sample.
struct CompletedSample {
  uint64_t time = 0;
  ProcessTracker::Thread thread{};    // which leads to the process; null in a simulation
  size_t event = 0;                   // its place among the sampled events
  uint64_t weight = 1;                // how many periods it stands for
  std::vector<CodeLocation> stack{};  // innermost first, beginning with the sampled code
  bool has_callers = false;           // they were asked for
  bool is_truncated = false;          // the outermost ones are missing
  std::string region{};               // its path; empty outside all
};

// Adds up the samples of one event. It grows with the number of distinct addresses and stacks,
// never with the length of the run. A copy is a snapshot, which another thread may describe.
class SampleBook {
 public:
  void add(const CompletedSample& sample);
  // To the stacks alone, as counted calls are.
  void add_stack(const CompletedSample& sample);

  uint64_t samples() const { return samples_; }
  uint64_t weight() const { return weight_; }
  // With link-time addresses, sorted. What the reader should know goes into `notes`.
  CodeSamples describe(const ModuleTable& modules, std::vector<std::string>& notes) const;

 private:
  struct Hash {
    size_t operator()(const CodeLocation& location) const {
      return location.offset ^ (size_t{location.module} << 40U);
    }
  };

  std::unordered_map<CodeLocation, uint64_t, Hash> histogram_;
  StackSums<CodeLocation> stacks_;
  uint64_t samples_ = 0;
  uint64_t weight_ = 0;
};

}  // namespace pskit
