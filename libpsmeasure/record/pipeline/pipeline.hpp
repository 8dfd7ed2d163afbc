#pragma once

#include <memory>
#include <string>

#include "libpsmeasure/record/pipeline/large_frames.hpp"
#include "libpsmeasure/record/pipeline/lost_samples.hpp"
#include "libpsmeasure/record/pipeline/parallel_regions.hpp"
#include "libpsmeasure/record/pipeline/task_table.hpp"
#include "libpsmeasure/record/pipeline/wall_clock.hpp"
#include "libpsmeasure/record/unwind/unwinder.hpp"

namespace pskit {

// What the threads that use libpshwpc have recorded of their regions. Times are monotonic_time()'s.
class RegionLog {
 public:
  virtual ~RegionLog() = default;
  // The path of the region that the thread was in; empty for none.
  virtual std::string region_at(pid_t pid, pid_t tid, uint64_t time) = 0;
  // That of the first of the process's threads that was in one.
  virtual std::string region_of_process(pid_t pid, uint64_t time) = 0;
  // So that a thread's regions bear the same number as its samples.
  virtual void number_thread(const TrackedThread& thread, uint64_t time) = 0;
  // The thread has ended, and all its samples are booked.
  virtual void release_log(const TrackedThread& thread, uint64_t time) = 0;
};

// Turns records into booked samples and counts. The kernel and timer sources and the library's own
// samplers all feed one, so they differ only in how they come by their records.
//
// Each record goes first to the process tracker. A sample is then completed: the tracker gives its
// thread and the code at its address, the unwinder its callers, the region log its region, and the
// data finder what it touched. The whole sample goes to the book of its task. All this happens as
// the records come, because the mappings and the region log of that moment do not last, and copies
// of stacks are too large to keep.
//
// One thread feeds it, with records in order of time. What results_of() returns is a snapshot, so
// the slow work of making a report of it can go to another thread.
class Pipeline : private ProcessTracker::Listener {
 public:
  Pipeline(Split split, const std::vector<PlannedEvent>& sampled, size_t counters)
      : has_stacks_(!sampled.empty() && sampled.front().callgraph != Callgraph::kNone),
        tasks_(split, sampled, counters),
        lost_samples_(sampled.size()) {
    if (!sampled.empty() && sampled.front().records_states)
      wall_clock_.emplace(*this, modules_, sampled.front());
  }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  // Each thread that starts during the run sends this many final readings.
  void expect_readings(size_t count) { readings_per_thread_ = static_cast<int64_t>(count); }
  void use_regions(RegionLog* regions) { regions_ = regions; }
  DataFinder& find_data(const Plan& plan) { return data_.emplace(plan, modules_, processes_); }
  // For a source that tells only of the code that it has seen running.
  void look_up_unknown_callers() { looks_up_unknown_callers_ = true; }

  // Before the first thread: no sample counts until begin_part().
  void delay() { is_delayed_ = true; }
  // Both come after the records up to their time.
  void begin_part(uint64_t time);
  void end_part(uint64_t time);

  // A thread that exists before the first record. Returns the key of its task, which stays open to
  // the end of the run. The first starts the run's clock.
  uint64_t add_first_thread(pid_t pid, pid_t tid);
  void add(const Record& record);
  // As SampleBook::add_counts().
  void add_counts(CompletedSample callers, std::span<CodeLocation> places,
                  std::span<const uint64_t> values);
  CompletedSample complete(const Record& record, const SampleRecord& raw, bool with_callers);
  void book(CompletedSample sample);

  ProcessTracker& processes() { return processes_; }
  // Null unless data is recorded.
  DataFinder* data() { return data_ ? &*data_ : nullptr; }
  // Null unless the threads' states are recorded.
  WallClock* wall_clock() { return wall_clock_ ? &*wall_clock_ : nullptr; }
  const WallClock* wall_clock() const { return wall_clock_ ? &*wall_clock_ : nullptr; }
  LargeFrames& large_frames() { return large_frames_; }
  TaskTable& tasks() { return tasks_; }
  LostSamples& lost_samples() { return lost_samples_; }
  TaskState& task_of(const Record& record) { return *tasks_.find(*thread_of(record)); }
  // Begins a task's results. Its samples are copied, or moved where this is the last time.
  Results results_of(TaskState& state, bool is_last);

 private:
  void on_start(const ProcessTracker::Thread& thread, uint64_t time) override;
  void on_end(const TrackedThread& thread, uint64_t time) override;
  void number_live_threads(const Task& task);
  ProcessTracker::Thread thread_of(const Record& record);
  void add_callers(const Record& record, const SampleRecord& raw, CompletedSample& sample);

  void on(const Record& record, const SampleRecord& raw);
  void on(const Record& record, const ThreadStart& start);
  void on(const Record& record, const ThreadName& renamed);
  void on(const Record& record, const FinalReading& last);
  void on(const Record& record, const FinalUsage& last);
  void on(const Record& record, const Loss& loss);
  void on(const Record& record, const Throttling& throttling);
  void on(const Record& record, const ContextSwitch& change);
  template <typename Other>
  void on(const Record& /*record*/, const Other& /*other*/) {}

  bool has_stacks_;
  int64_t readings_per_thread_ = 0;
  RegionLog* regions_ = nullptr;
  bool looks_up_unknown_callers_ = false;
  ModuleTable modules_;
  std::shared_ptr<const ModuleTable> modules_snapshot_;
  TaskTable tasks_;
  LostSamples lost_samples_;
  ProcessTracker processes_{modules_, *this};
  Unwinder unwinder_{modules_};
  LargeFrames large_frames_{unwinder_};
  ParallelRegions parallel_regions_{modules_, unwinder_};
  std::optional<DataFinder> data_;
  std::optional<WallClock> wall_clock_;
  bool is_delayed_ = false;
};

}  // namespace pskit
