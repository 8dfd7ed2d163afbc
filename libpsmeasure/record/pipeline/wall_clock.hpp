#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <optional>

#include "libpsmeasure/record/pipeline/sample_book.hpp"
#include "libpsmeasure/record/waits/thread_ledger.hpp"

namespace pskit {

class Pipeline;

// Gives each thread a sample for every period of its life. A ThreadLedger says how many each state
// is owed, and this says where they go:
//
// - Running: the source's samples of CPU time. What they fall short by is kUnseenName.
// - Blocked: where a look into /proc found the thread. A look disturbs nothing, and the stack of a
//   blocked thread holds still, so it is unwound in place. The time of waits that no look caught
//   goes to the next that one does, and a look catches a wait in proportion to its length.
// - Runnable: where the thread was last seen.
//
// A wait is booked when it ends, so one that lasts costs nothing where switches tell of its end.
// Without them it is looked at again, as often as a small share of psrun's time allows.
class WallClock {
 public:
  WallClock(Pipeline& pipeline, const ModuleTable& modules, const PlannedEvent& event);

  // How often look() is due.
  std::chrono::microseconds interval() const;

  void on_start(const ProcessTracker::Thread& thread, uint64_t time);
  // After on_start(), for a thread whose creation was seen.
  void on_creation(const Record& record);
  void on_end(const TrackedThread& thread, uint64_t time);
  void on_switch(const Record& record, ThreadState state);
  // It becomes a sample of the running state.
  void on_sample(CompletedSample& sample);

  // All records up to `time` have come.
  void look(uint64_t time);
  // Forgets what the threads have done so far.
  void start_over(uint64_t time);
  // Books what is due up to `time`; after the last time, nothing more is.
  void settle(uint64_t time, bool is_last);
  Caveats caveats() const;

 private:
  struct OpenWait {
    CompletedSample sample;
    uint64_t seen_at;
    // Once it is over: when, and the thread's blocked time by then, wake-up delays included.
    std::optional<std::pair<uint64_t, uint64_t>> end{};
  };
  struct Watched {
    ProcessTracker::Thread thread;
    std::string directory;
    ThreadLedger ledger;
    uint64_t looked_at;
    std::optional<OpenWait> wait{};
    CompletedSample last_seen{};
    std::optional<CompletedSample> last_wait{};
    bool is_dormant = false;  // it is in a wait that is likely to go on
    uint64_t turn = 0;        // any other that bears its id is void
  };
  struct Turn {
    pid_t tid;
    uint64_t number;
  };
  // Lets work take one part in `parts` of the time, after a first burst.
  struct Allowance {
    uint64_t parts;
    uint64_t burst_ns;
    uint64_t paid_until = 0;
  };

  bool is_all_still();
  void give_turn(Watched& watched);
  void look_at(Watched& watched);
  std::optional<CompletedSample> sample_of_wait(const Watched& watched, const BlockingCall& call);
  void end_wait(Watched& watched, uint64_t time, uint64_t blocked_ns);
  void settle(Watched& watched, uint64_t time, bool is_last);
  void book_due(Watched& watched, ThreadState state, uint64_t nanoseconds, uint64_t time);
  void book(Watched& watched, ThreadState state, uint64_t samples, uint64_t time);

  Pipeline& pipeline_;
  WaitCauses causes_;
  uint64_t period_ns_;
  bool has_switches_;
  bool has_stacks_;
  std::map<pid_t, Watched> threads_;
  // The turns to be looked at. Where switches tell of their waking, dormant threads have none.
  std::deque<Turn> active_;
  std::deque<Turn> dormant_;
  uint64_t turns_given_ = 0;
  uint64_t now_ = 0;  // of the latest look
  // With no switches: the processes' CPU time, when it was last found changed, and up to when no
  // look was needed.
  uint64_t cpu_ns_ = 0;
  uint64_t last_stirred_ = 0;
  uint64_t still_until_ = 0;
  Allowance for_active_{.parts = 10, .burst_ns = 2000000000};
  Allowance for_dormant_{.parts = 50, .burst_ns = 100000000};
  bool is_over_ = false;
  bool has_read_scheduler_ = false;
  bool has_missed_scheduler_ = false;
  bool was_refused_ = false;
};

}  // namespace pskit
