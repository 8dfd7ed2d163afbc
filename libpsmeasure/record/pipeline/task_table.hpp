#pragma once

#include <map>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/results.hpp"

namespace pskit {

// All that has been gathered for the reports of the whole run, or of one process or thread.
struct TaskState {
  explicit TaskState(const std::vector<PlannedEvent>& events)
      : book(events), sampled(events.size()) {}

  Task task;
  ProcessTracker::Thread first_thread;
  uint64_t end_time = 0;
  size_t threads = 0;
  size_t live_threads = 0;
  int64_t awaited_readings = 0;
  bool lasts_whole_run = false;
  SampleBook book;
  std::vector<SampledEvent> sampled;
  std::vector<Reading> readings;  // by counter
  std::optional<ResourceUsage> usage;
  bool has_counts = false;  // from a simulator, which keeps their totals in `readings`
  SimulatedCounts region_counts;
};

// Divides a run's threads among its reports, as -f and -p ask.
class TaskTable {
 public:
  TaskTable(Split split, std::vector<PlannedEvent> sampled, size_t counters)
      : split_(split), sampled_(std::move(sampled)), counters_(counters) {}

  void on_start(const ProcessTracker::Thread& thread, uint64_t time);
  void on_end(const TrackedThread& thread, uint64_t time);

  // Times are monotonic_time()'s. With a delay, the measured part is still to come.
  void start_run(uint64_t time, bool is_delayed);
  void begin_part(uint64_t time);
  void end_part(uint64_t time) { measured_.to = time; }
  bool is_measured(uint64_t time) const { return time >= measured_.from && time <= measured_.to; }
  bool covers_whole_run() const { return measured_.from == 0 && measured_.to == UINT64_MAX; }
  // Up to when a task has been measured by now.
  uint64_t measured_until(const TaskState& state) const;

  Split split() const { return split_; }
  // Null once the thread's task has been taken.
  TaskState* find(const TrackedThread& thread);
  // By Task::key.
  std::map<uint64_t, TaskState>& open() { return tasks_; }
  // Those whose threads have all ended, and have sent their final readings.
  std::vector<TaskState> take_ended();
  // Empty unless the run is split.
  std::optional<Task> describe(const TaskState& state) const;
  // By event, without totals and lost samples.
  std::vector<SampledEvent> describe_sampling(const TaskState& state) const;

 private:
  uint64_t key_of(const TrackedThread& thread) const;
  void start_timeline(TaskState& state) const;
  Task with_current_names(const TaskState& state) const;

  Split split_;
  std::vector<PlannedEvent> sampled_;
  size_t counters_;
  uint64_t run_start_ = 0;
  TimeSpan measured_{0, UINT64_MAX};
  std::map<uint64_t, TaskState> tasks_;
};

}  // namespace pskit
