#include "libpsmeasure/record/pipeline/task_table.hpp"

#include <algorithm>

namespace pskit {

void TaskTable::on_start(const ProcessTracker::Thread& thread, uint64_t time) {
  const auto [entry, is_new] = tasks_.try_emplace(key_of(*thread), sampled_);
  TaskState& state = entry->second;
  ++state.threads;
  ++state.live_threads;
  if (!is_new) return;
  state.task.key = entry->first;
  state.task.pid = thread->process->pid;
  if (split_ == Split::kByThread) state.task.tid = thread->tid;
  state.task.thread = thread->number;
  state.first_thread = thread;
  state.task.start_time = time;
  state.readings.resize(counters_);
  start_timeline(state);
}

void TaskTable::start_run(uint64_t time, bool is_delayed) {
  run_start_ = time;
  if (is_delayed) measured_.from = UINT64_MAX;
}

void TaskTable::begin_part(uint64_t time) {
  measured_.from = time;
  for (auto& [key, state] : tasks_) start_timeline(state);
}

// A simulation's clock is not the program's.
void TaskTable::start_timeline(TaskState& state) const {
  if (sampled_.empty() || sampled_.front().engine == EngineKind::kSimulated ||
      measured_.from == UINT64_MAX) {
    return;
  }
  state.book.start_timeline(run_start_, std::max(run_start_, measured_.from));
}

uint64_t TaskTable::measured_until(const TaskState& state) const {
  return std::min(state.live_threads == 0 ? state.end_time : monotonic_time(), measured_.to);
}

void TaskTable::on_end(const TrackedThread& thread, uint64_t time) {
  TaskState& state = tasks_.at(key_of(thread));
  --state.live_threads;
  if (!state.usage) state.end_time = time;
  // A thread that has ended is no part of what its process goes on to exec.
  if (split_ != Split::kNone && state.live_threads == 0) state.task = with_current_names(state);
}

TaskState* TaskTable::find(const TrackedThread& thread) {
  const auto found = tasks_.find(key_of(thread));
  return found != tasks_.end() ? &found->second : nullptr;
}

std::vector<TaskState> TaskTable::take_ended() {
  std::vector<TaskState> ended;
  for (auto entry = tasks_.begin(); entry != tasks_.end();) {
    TaskState& state = entry->second;
    if (state.lasts_whole_run || state.live_threads > 0 || state.awaited_readings > 0) {
      ++entry;
      continue;
    }
    ended.push_back(std::move(state));
    entry = tasks_.erase(entry);
  }
  return ended;
}

std::optional<Task> TaskTable::describe(const TaskState& state) const {
  if (split_ == Split::kNone) return std::nullopt;
  const bool has_ended = state.live_threads == 0;
  Task task = has_ended ? state.task : with_current_names(state);
  task.has_ended = has_ended;
  const uint64_t start = std::max(task.start_time, measured_.from);
  task.wall_seconds = static_cast<double>(std::max(measured_until(state), start) - start) / 1e9;
  if (state.usage) task.cpu_seconds = state.usage->cpu;
  return task;
}

std::vector<SampledEvent> TaskTable::describe_sampling(const TaskState& state) const {
  constexpr uint64_t kLongestTickNs = 10000000;
  std::vector<SampledEvent> described = state.sampled;
  for (size_t i = 0; i < described.size(); ++i) {
    const PlannedEvent& event = sampled_[i];
    if (described[i].last_periods.is_exact) continue;
    // A timer that is due waits for the next tick. Each term of a sum has a period of its own.
    const uint64_t for_each_thread =
        event.engine == EngineKind::kTimer
            ? event.threshold + kLongestTickNs / nanoseconds_in_unit(event.route.event)
            : event.threshold * event.route.terms.size();
    described[i].last_periods.amount =
        std::min(for_each_thread, UINT64_MAX / std::max<size_t>(state.threads, 1)) * state.threads;
  }
  return described;
}

uint64_t TaskTable::key_of(const TrackedThread& thread) const {
  if (split_ == Split::kNone) return 0;
  return split_ == Split::kByThread ? thread.serial : thread.process->serial;
}

Task TaskTable::with_current_names(const TaskState& state) const {
  Task task = state.task;
  task.name = state.first_thread->process->name();
  task.executable = state.first_thread->process->executable;
  task.build_id = state.first_thread->process->build_id;
  if (split_ == Split::kByThread) task.thread_name = state.first_thread->name;
  return task;
}

}  // namespace pskit
