#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/record/sources/regions/region_reader.hpp"

namespace pskit {

// Stands for a sample's region where the thread's log no longer reaches back to it.
inline constexpr const char* kForgottenRegion = "(regions changed too fast)";

// How often to book samples, so that a log has seldom wrapped.
inline constexpr std::chrono::milliseconds kLogInterval{10};

// The threads that use libpshwpc during a run: it reads their region memory, and puts what they
// recorded into reports. psrun has one, and so does the library where it runs alone. For one thread
// at a time, except that another may be in add_to().
class Clients : public RegionLog {
 public:
  using Id = std::pair<pid_t, pid_t>;  // process and thread
  struct Client {
    const layout::Thread* record;
    std::optional<unsigned> number{};  // where a pipeline has followed the thread
    bool has_ended = false;            // so its log may be another thread's by now
  };
  // One id has several records after an exec, or where the id was used again; oldest first.
  using Threads = std::map<Id, std::vector<Client>>;

  // Where the region memory cannot be made, there is none, and obstacle() tells why.
  Clients(const ThreadEvents& events, Sharing sharing, bool dumps_counts = false);

  RegionMemory* memory() const { return memory_.get(); }
  const std::string& obstacle() const { return obstacle_; }
  bool has_any() const { return memory_ && memory_->header().newest_thread != 0; }

  std::string region_at(pid_t pid, pid_t tid, uint64_t time) override;
  std::string region_of_process(pid_t pid, uint64_t time) override;
  void number_thread(const TrackedThread& thread, uint64_t time) override;
  void release_log(const TrackedThread& thread, uint64_t time) override;
  std::string region_of(layout::Offset node);

  // Those of `task`, or all.
  Threads threads_of(const std::optional<Task>& task);
  // The regions and calls of these threads, as they stand now.
  void add_to(Report& report, const Threads& threads, bool has_ended,
              const SimulatedCounts& simulated = {}) const;
  // So that a later task with the same id does not get them too.
  void forget(const Task& task);

  // By event: the counts of all threads, inside regions and outside.
  std::vector<CountOrReason> totals();

 private:
  void find_new_threads();
  std::string region_in_log(const layout::Thread& thread, uint64_t time);

  ThreadEvents events_;
  std::unique_ptr<RegionMemory> memory_;
  std::string obstacle_;
  Threads threads_;
  std::set<layout::Offset> seen_;
  std::deque<const layout::Thread*> ending_;  // those that may yet write to their logs
  std::unordered_map<layout::Offset, std::string> paths_;
  mutable std::atomic<bool> is_damaged_ = false;
};

}  // namespace pskit
