#include "libpsmeasure/record/pipeline/pipeline.hpp"

namespace pskit {

void Pipeline::begin_part(uint64_t time) {
  tasks_.begin_part(time);
  if (wall_clock_) wall_clock_->start_over(time);
}

void Pipeline::end_part(uint64_t time) {
  if (wall_clock_) wall_clock_->settle(time, true);
  tasks_.end_part(time);
}

uint64_t Pipeline::add_first_thread(pid_t pid, pid_t tid) {
  const uint64_t now = monotonic_time();
  if (tasks_.open().empty()) tasks_.start_run(now, is_delayed_);
  TaskState& state = task_of({now, pid, tid, {}});
  state.lasts_whole_run = true;
  return state.task.key;
}

void Pipeline::add(const Record& record) {
  processes_.follow(record);
  std::visit([&](const auto& what) { on(record, what); }, record.what);
}

CompletedSample Pipeline::complete(const Record& record, const SampleRecord& raw,
                                   bool with_callers) {
  CompletedSample sample{record.time, thread_of(record), raw.event, raw.samples};
  CodeLocation code{raw.in_kernel ? ModuleTable::kKernel : ModuleTable::kUnknown, raw.address};
  if (!raw.in_kernel)
    code = processes_.address_space(record.pid).locate(raw.address).value_or(code);
  sample.stack.push_back(code);
  if (raw.snapshot && with_callers) add_callers(record, raw, sample);
  if (data_) sample.data = data_->touched_by(record, raw, *sample.thread);
  for (CodeLocation& frame : sample.stack) modules_.date(frame, record.time);
  if (regions_ == nullptr) return sample;
  sample.region = regions_->region_at(record.pid, record.tid, record.time);
  if (sample.region.empty()) sample.during = regions_->region_of_process(record.pid, record.time);
  return sample;
}

void Pipeline::book(CompletedSample sample) {
  if (!tasks_.is_measured(sample.time)) return;
  if (data_ && sample.data.object == nullptr)
    sample.data.object = data_->object_of_kind(DataKind::kUnknown);
  tasks_.find(*sample.thread)->book.add(sample, modules_);
}

void Pipeline::add_counts(CompletedSample callers, std::span<CodeLocation> places,
                          std::span<const uint64_t> values) {
  for (CodeLocation& frame : callers.stack) modules_.date(frame, callers.time);
  for (CodeLocation& place : places) modules_.date(place, callers.time);
  tasks_.find(*callers.thread)->book.add_counts(callers, places, values, modules_);
}

Results Pipeline::results_of(TaskState& state, bool is_last) {
  if (!modules_snapshot_ || modules_snapshot_->version() != modules_.version()) {
    modules_snapshot_ = std::make_shared<const ModuleTable>(modules_);
  }
  if (state.live_threads > 0) number_live_threads(state.task);
  Results results;
  results.task = tasks_.describe(state);
  results.sampled = tasks_.describe_sampling(state);
  if (data_) state.book.update_objects(data_->largest_sites(), modules_);
  if (const HeapMaps* heap = data_ ? data_->heap_maps() : nullptr) {
    for (std::string& gap : heap->gaps()) results.caveats.add(note(std::move(gap)));
  }
  if (wall_clock_) results.caveats.add(wall_clock_->caveats());
  results.caveats.add(parallel_regions_.caveats());
  state.book.extend_timeline(tasks_.measured_until(state));
  results.samples = state.book.snapshot(is_last);
  results.modules = modules_snapshot_;
  results.region_counts = state.region_counts;
  return results;
}

void Pipeline::on_start(const ProcessTracker::Thread& thread, uint64_t time) {
  tasks_.on_start(thread, time);
  if (wall_clock_) wall_clock_->on_start(thread, time);
}

void Pipeline::on_end(const TrackedThread& thread, uint64_t time) {
  if (wall_clock_) wall_clock_->on_end(thread, time);
  tasks_.on_end(thread, time);
  if (thread.tid == thread.process->pid) parallel_regions_.forget(thread.tid);
  if (regions_ == nullptr) return;
  regions_->number_thread(thread, time);
  regions_->release_log(thread, time);
}

void Pipeline::number_live_threads(const Task& task) {
  if (regions_ == nullptr) return;
  const uint64_t now = monotonic_time();
  const bool is_split = tasks_.split() != Split::kNone;
  for (const pid_t pid : is_split ? std::vector{task.pid} : processes_.live_processes()) {
    for (const pid_t tid : task.tid ? std::vector{*task.tid} : processes_.live_threads(pid)) {
      regions_->number_thread(*processes_.live_thread({now, pid, tid, {}}), now);
    }
  }
}

ProcessTracker::Thread Pipeline::thread_of(const Record& record) {
  const ProcessTracker::Thread ended = processes_.ended_thread(record);
  return ended && tasks_.find(*ended) != nullptr ? ended : processes_.live_thread(record);
}

void Pipeline::add_callers(const Record& record, const SampleRecord& raw, CompletedSample& sample) {
  const AddressSpace& space = processes_.address_space(record.pid);
  Backtrace trace = unwinder_.unwind(*raw.snapshot, space);
  if (trace.met_unmapped_code && looks_up_unknown_callers_ &&
      processes_.look_for_new_code(record.pid, record.time)) {
    trace = unwinder_.unwind(*raw.snapshot, space);
  }
  if (trace.met_end_of_copy) large_frames_.complete(record, *raw.snapshot, space, trace);
  parallel_regions_.follow(record, *raw.snapshot, space, trace);
  sample.is_truncated = trace.is_truncated;

  // The chain of the side that was interrupted begins with the sampled code, which is there
  // already.
  const std::vector<uint64_t>& chain = raw.snapshot->kernel_chain;
  for (size_t i = 1; raw.in_kernel && i < chain.size(); ++i) {
    sample.stack.push_back({ModuleTable::kKernel, chain[i] - 1});
  }
  const bool skips_first = !raw.in_kernel && !trace.frames.empty();
  sample.stack.insert(sample.stack.end(), trace.frames.begin() + (skips_first ? 1 : 0),
                      trace.frames.end());
}

void Pipeline::on(const Record& record, const SampleRecord& raw) {
  if (!tasks_.is_measured(record.time)) return;
  CompletedSample sample = complete(record, raw, has_stacks_);
  if (wall_clock_) wall_clock_->on_sample(sample);
  book(std::move(sample));
}

void Pipeline::on(const Record& record, const ContextSwitch& change) {
  if (wall_clock_) wall_clock_->on_switch(record, change.state);
}

void Pipeline::on(const Record& record, const ThreadStart& /*start*/) {
  task_of(record).awaited_readings += readings_per_thread_;
  if (wall_clock_) wall_clock_->on_creation(record);
}

void Pipeline::on(const Record& record, const ThreadName& renamed) {
  if (data_ && renamed.by_exec) data_->follow_exec(record);
}

void Pipeline::on(const Record& record, const FinalReading& last) {
  TaskState& state = task_of(record);
  state.readings.at(last.counter) += last.reading;
  --state.awaited_readings;
}

void Pipeline::on(const Record& record, const FinalUsage& last) {
  if (last.of_process == (tasks_.split() == Split::kByThread) || !tasks_.covers_whole_run()) return;
  TaskState& state = task_of(record);
  state.usage = last.usage;
  state.end_time = record.time;
}

void Pipeline::on(const Record& record, const Loss& loss) { lost_samples_.add(loss, record.time); }

void Pipeline::on(const Record& record, const Throttling& throttling) {
  ++task_of(record).sampled.at(throttling.event).throttled;
}

}  // namespace pskit
