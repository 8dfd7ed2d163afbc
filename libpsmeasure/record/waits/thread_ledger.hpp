#pragma once

#include <array>

#include "libpsmeasure/system/scheduling.hpp"
#include "libpsreport/model/thread_state.hpp"

namespace pskit {

// Divides one thread's life among its states, and keeps count of the samples that each has had.
//
// Where the kernel tells of each switch, those give the times. But a thread that is woken queues
// for a CPU before its switch comes, and only the scheduler's own sums know for how long. With no
// switches, those sums are all there is, and the rest of the life is blocked.
//
// The sums are of the whole life, so an error in one reading does not add to the next.
class ThreadLedger {
 public:
  // `before` is what the scheduler had counted by `start`.
  ThreadLedger(uint64_t start, ThreadState state, SchedulerTimes before, uint64_t period,
               bool has_switches)
      : start_(start),
        period_(period),
        has_switches_(has_switches),
        state_(state),
        since_(start),
        before_(before) {}

  void follow_switch(ThreadState state, uint64_t time);
  // Returns whether the thread has run since the last reading.
  bool follow_reading(SchedulerTimes times, uint64_t time);
  // In place of a reading, where the kernel has none: the state has held until now.
  void follow_guess(uint64_t time);
  // What a look found. With no switches, it holds from the last reading to the next.
  void follow_look(bool is_blocked);

  ThreadState state() const { return state_; }
  // In nanoseconds, up to `time`, which is not before the last switch or reading.
  uint64_t time_in(ThreadState state, uint64_t time) const;
  // Of the blocked time so far, what turned out to be queueing after a wake-up.
  uint64_t wake_up_delay() const;

  // The samples that a state is owed for that many nanoseconds. They count as booked.
  uint64_t take_due(ThreadState state, uint64_t nanoseconds);
  void add_sample(ThreadState state, uint64_t weight) { booked_[place_of(state)] += weight; }
  // After take_due() for each state: one that is owed a part of a period, for as long as the life
  // has more periods than samples. `phase`, below the period, rounds that life.
  std::optional<ThreadState> take_remainder(uint64_t time, uint64_t phase);

 private:
  using ByState = std::array<uint64_t, 3>;
  static size_t place_of(ThreadState state) { return static_cast<size_t>(state) - 1; }

  uint64_t start_;
  uint64_t period_;
  bool has_switches_;
  ThreadState state_;
  uint64_t since_;  // the last switch, or else reading
  SchedulerTimes before_;
  SchedulerTimes scheduled_{};
  ByState switched_{};  // nanoseconds, up to `since_`
  ByState booked_{};    // samples
};

}  // namespace pskit
