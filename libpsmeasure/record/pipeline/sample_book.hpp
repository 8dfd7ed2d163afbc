#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/data/data_finder.hpp"
#include "libpsmeasure/record/processes/process_tracker.hpp"
#include "libpsmeasure/record/waits/wait_causes.hpp"
#include "libpsreport/model/coarsening.hpp"

namespace pskit {

// All that is known of one sample.
struct CompletedSample {
  uint64_t time = 0;
  ProcessTracker::Thread thread{};    // which leads to the process; null for counted calls
  size_t event = 0;                   // its place among the sampled events
  uint64_t weight = 1;                // how many periods it stands for
  std::vector<CodeLocation> stack{};  // innermost first; empty where its code was not seen
  bool is_truncated = false;          // its outermost callers are missing
  std::string region{};               // its path; empty outside all
  TouchedData data{};
  std::string during{};  // as Labels::during
  ThreadState state = ThreadState::kNotRecorded;
  Wait wait{};
  uint64_t duration = 0;  // its weight is spread over this long before `time`
};

// What a book holds at one moment. Its addresses are still offsets in the mapped files.
struct BookedSamples {
  Profile profile = Profile();
  std::map<uint32_t, ModuleId> modules;  // from a ModuleTable's ids to the profile's
  uint64_t interrupts = 0;               // the samples, without their weights
};

// Gives the samples link-time addresses, and their modules what only this machine knows. What the
// reader should know goes into `caveats`.
Profile link_profile(const BookedSamples& samples, const ModuleTable& modules, Caveats& caveats);

// Adds up the samples of one report, in bounded memory.
class SampleBook {
 public:
  explicit SampleBook(const std::vector<PlannedEvent>& events);
  explicit SampleBook(Profile empty) : booked_{std::move(empty), {}} {}

  // Samples then keep their times. Both are monotonic_time()'s, and it has no samples yet.
  void start_timeline(uint64_t run_start, uint64_t from);
  void extend_timeline(uint64_t time);
  void add(const CompletedSample& sample, const ModuleTable& modules);
  // Exact counts at `places`, which share the callers and labels of a sample that lacks its own
  // code. `values` are by place, then by event.
  void add_counts(const CompletedSample& callers, std::span<const CodeLocation> places,
                  std::span<const uint64_t> values, const ModuleTable& modules);
  // Brings the sizes of its objects up to date, and adds those of `sites` that are of its programs.
  void update_objects(const std::vector<const TrackedObject*>& sites, const ModuleTable& modules);
  // With the latest names. It shares nothing with the book, so another thread may take it over. The
  // last one empties the book, which spares a copy.
  BookedSamples snapshot(bool is_last);

 private:
  StackId stack_of(const CompletedSample& sample, const ModuleTable& modules);
  StackId push(StackId caller, const CodeLocation& frame, const ModuleTable& modules);
  LocationId location_of(const CodeLocation& code, const ModuleTable& modules);
  ObjectId add_object(const TrackedObject& object, const ModuleTable& modules);
  void add_in_slices(const CompletedSample& sample, StackId stack, Labels labels);
  Labels labels_of(const CompletedSample& sample, const ModuleTable& modules);
  void keep_within_limits();
  void name(const TrackedThread& thread);

  BookedSamples booked_;
  Coarsener coarsener_;
  uint64_t run_start_ = 0;
  std::minstd_rand random_;
  std::optional<LocationId> truncated_;
  std::optional<LocationId> unseen_;
  std::map<const TrackedObject*, ObjectId> objects_;
  std::map<TaskKey, ProcessTracker::Thread> threads_;  // those of the profile, which may be renamed
};

}  // namespace pskit
