#include "libpsmeasure/record/sources/kernel/thread_counters.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// A count is incomplete where the time that it may have missed exceeds one part in this many.
constexpr uint64_t kTolerableDelay = 20;

// It sends no SIGCHLD, which the caller would take for the program's.
void run_empty_child() {
  const long child = ::syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
  if (child < 0) fail("cannot start a process: {}", errno_text());
  if (child == 0) ::_exit(0);
  while (::waitpid(static_cast<pid_t>(child), nullptr, __WALL) < 0 && errno == EINTR) continue;
}

bool is_exec(const Record& record) {
  const auto* renamed = std::get_if<ThreadName>(&record.what);
  return renamed != nullptr && renamed->by_exec;
}

// A round bound, so that the reports of one run share a few notes.
uint64_t milliseconds_above(uint64_t nanoseconds) {
  uint64_t bound = 1;
  while (bound * 1000000 < nanoseconds) bound *= 10;
  return bound;
}

}  // namespace

bool kernel_sends_final_readings(int cpu) {
  perf_event_attr attr = counting_attr(kNoEvent, Start::kNow);
  stamp_records(attr);
  attr.inherit = true;
  attr.inherit_stat = true;
  const UniqueFd event = require_perf_event(attr, 0, cpu);
  RingBuffers rings({.reading_bytes = page_size()});
  rings.add_counter(event.get(), 0, cpu, 0);
  rings.open();
  run_empty_child();
  bool was_sent = false;
  rings.drain([&](const Record& record) {
    was_sent = was_sent || std::holds_alternative<FinalReading>(record.what);
  });
  return was_sent;
}

void ThreadCounters::add_first_thread(pid_t pid, pid_t tid, Start start, uint64_t task) {
  counts_of_task(task);
  threads_.emplace(
      tid, Thread{pid, task, Counters(layout_, tid, is_enabled_ ? start : Start::kWhenEnabled)});
}

void ThreadCounters::set_enabled(bool is_enabled) {
  is_enabled_ = is_enabled;
  for (const auto& [tid, thread] : threads_) thread.counters.set_enabled(is_enabled);
}

bool ThreadCounters::is_new_thread(const Record& record) const {
  // A later thread that calls exec goes on under the first one's id.
  return std::holds_alternative<ThreadStart>(record.what) ||
         (is_exec(record) && !threads_.contains(record.tid));
}

void ThreadCounters::add_thread(const Record& record, uint64_t task) {
  end_thread(record.tid);  // an earlier owner of this id, if its end was not seen
  if (is_exec(record)) end_other_threads(record);
  TaskCounts& counts = counts_of_task(task);
  try {
    threads_.emplace(record.tid, Thread{record.pid, task,
                                        Counters(layout_, record.tid,
                                                 is_enabled_ ? Start::kNow : Start::kWhenEnabled)});
  } catch (const Error& error) {
    counts.why_a_thread_is_missing = error.what();
    return;
  }
  if (!is_enabled_) return;
  const uint64_t delay = monotonic_time() - record.time;
  counts.longest_delay = std::max(counts.longest_delay, delay);
  counts.total_delay += delay;
}

void ThreadCounters::on(const Record& record) {
  if (std::holds_alternative<ThreadEnd>(record.what)) end_thread(record.tid);
  if (is_exec(record)) end_other_threads(record);
}

std::vector<Reading> ThreadCounters::read(uint64_t task) const {
  const auto counts = by_task_.find(task);
  if (counts == by_task_.end()) return std::vector<Reading>(layout_.counters().size());
  std::vector<Reading> sums = counts->second.of_ended_threads;
  for (const auto& [tid, thread] : threads_) {
    if (thread.task == task) add_to(sums, thread.counters.read());
  }
  return sums;
}

void ThreadCounters::add_caveats(uint64_t task, Results& results) const {
  const auto found = by_task_.find(task);
  if (found == by_task_.end()) return;
  const TaskCounts& counts = found->second;
  uint64_t counted_time = 0;
  for (const Reading& reading : read(task)) counted_time = std::max(counted_time, reading.enabled);
  if (counts.longest_delay > 0) {
    results.caveats.add(note(
        fmt::format("The kernel does not split inherited counts here, so a new thread or process "
                    "is counted from up to {} ms after its start.",
                    with_commas(milliseconds_above(counts.longest_delay)))));
  }
  if (!counts.why_a_thread_is_missing.empty()) {
    results.incomplete =
        fmt::format("a thread was not counted ({}).", counts.why_a_thread_is_missing);
  } else if (counts.total_delay * kTolerableDelay > counted_time) {
    results.incomplete = "it ran so briefly that much of it may have preceded its counters.";
  }
}

ThreadCounters::TaskCounts& ThreadCounters::counts_of_task(uint64_t task) {
  TaskCounts& counts = by_task_[task];
  counts.of_ended_threads.resize(layout_.counters().size());
  return counts;
}

void ThreadCounters::end_thread(pid_t tid) {
  const auto thread = threads_.find(tid);
  if (thread == threads_.end()) return;
  if (const auto counts = by_task_.find(thread->second.task); counts != by_task_.end())
    add_to(counts->second.of_ended_threads, thread->second.counters.read());
  threads_.erase(thread);
}

void ThreadCounters::end_other_threads(const Record& record) {
  std::vector<pid_t> others;
  for (const auto& [tid, thread] : threads_) {
    if (thread.pid == record.pid && tid != record.tid) others.push_back(tid);
  }
  for (const pid_t tid : others) end_thread(tid);
}

}  // namespace pskit
