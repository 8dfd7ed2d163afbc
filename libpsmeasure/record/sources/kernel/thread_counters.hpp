#pragma once

#include <map>
#include <vector>

#include "libpsmeasure/record/pipeline/results.hpp"
#include "libpsmeasure/record/sources/kernel/counters.hpp"

namespace pskit {

// Whether the kernel sends a thread's inherited counts as it ends. From Linux 5.13 until a fix in
// the 6.17 series it does not. Vendors backport such changes, so this tries it.
bool kernel_sends_final_readings(int cpu);

// Splits counts by task without those final readings: each thread gets counters of its own as soon
// as its start is seen. What it does before that is missed, and its report says so.
class ThreadCounters {
 public:
  ThreadCounters(const CounterLayout& layout, bool is_enabled)
      : layout_(layout), is_enabled_(is_enabled) {}

  void set_enabled(bool is_enabled);
  void add_first_thread(pid_t pid, pid_t tid, Start start, uint64_t task);
  // Whether the record is the first sign of a thread. It then goes to add_thread, else to on.
  bool is_new_thread(const Record& record) const;
  void add_thread(const Record& record, uint64_t task);
  void on(const Record& record);

  std::vector<Reading> read(uint64_t task) const;
  void add_caveats(uint64_t task, Results& results) const;
  void forget(uint64_t task) { by_task_.erase(task); }

 private:
  struct Thread {
    pid_t pid;
    uint64_t task;
    Counters counters;
  };
  struct TaskCounts {
    std::vector<Reading> of_ended_threads;
    uint64_t longest_delay = 0;
    uint64_t total_delay = 0;
    std::string why_a_thread_is_missing;
  };

  TaskCounts& counts_of_task(uint64_t task);
  void end_thread(pid_t tid);
  void end_other_threads(const Record& record);

  const CounterLayout& layout_;
  bool is_enabled_;
  std::map<pid_t, Thread> threads_;
  std::map<uint64_t, TaskCounts> by_task_;
};

}  // namespace pskit
