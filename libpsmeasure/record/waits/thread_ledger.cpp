#include "libpsmeasure/record/waits/thread_ledger.hpp"

#include <algorithm>
#include <utility>

namespace pskit {
namespace {

using enum ThreadState;

uint64_t excess(uint64_t a, uint64_t b) { return a - std::min(a, b); }

}  // namespace

void ThreadLedger::follow_switch(ThreadState state, uint64_t time) {
  // A thread that takes a CPU had none, whatever was thought of it.
  if (state == kRunning && state_ == kRunning) state_ = kRunnable;
  switched_[place_of(state_)] += excess(time, since_);
  since_ = std::max(since_, time);
  state_ = state;
}

bool ThreadLedger::follow_reading(SchedulerTimes times, uint64_t time) {
  times = {excess(times.running, before_.running), excess(times.runnable, before_.runnable)};
  if (!has_switches_) {
    since_ = std::max(since_, time);
    // Before its start was seen, the thread may have queued already.
    const uint64_t too_much =
        std::min(excess(times.running + times.runnable, since_ - start_), times.runnable);
    if (scheduled_ == SchedulerTimes{}) {
      before_.runnable += too_much;
      times.runnable -= too_much;
    }
  }
  return std::exchange(scheduled_, times) != times;
}

void ThreadLedger::follow_guess(uint64_t time) {
  if (state_ == kRunning) scheduled_.running += excess(time, since_);
  since_ = std::max(since_, time);
}

void ThreadLedger::follow_look(bool is_blocked) {
  if (!has_switches_) state_ = is_blocked ? kBlocked : kRunning;
}

uint64_t ThreadLedger::wake_up_delay() const {
  return std::min(excess(scheduled_.runnable, switched_[place_of(kRunnable)]),
                  switched_[place_of(kBlocked)]);
}

uint64_t ThreadLedger::time_in(ThreadState state, uint64_t time) const {
  ByState times = switched_;
  if (has_switches_) {
    times[place_of(kRunnable)] += wake_up_delay();
    times[place_of(kBlocked)] -= wake_up_delay();
  } else {
    times = {scheduled_.running, scheduled_.runnable,
             excess(since_ - start_, scheduled_.running + scheduled_.runnable)};
  }
  times[place_of(state_)] += excess(time, since_);
  // Samples of CPU time come from a thread that no reading has found awake yet.
  const uint64_t unread = excess(booked_[place_of(kRunning)] * period_, times[place_of(kRunning)]);
  if (!has_switches_ && state == kBlocked) return excess(times[place_of(kBlocked)], unread);
  return times[place_of(state)];
}

uint64_t ThreadLedger::take_due(ThreadState state, uint64_t nanoseconds) {
  const uint64_t due = excess(nanoseconds / period_, booked_[place_of(state)]);
  add_sample(state, due);
  return due;
}

std::optional<ThreadState> ThreadLedger::take_remainder(uint64_t time, uint64_t phase) {
  if ((excess(time, start_) + phase) / period_ <= booked_[0] + booked_[1] + booked_[2])
    return std::nullopt;
  constexpr std::array kStates = {kRunning, kRunnable, kBlocked};
  const ThreadState state = *std::ranges::max_element(kStates, {}, [&](auto own) {
    return static_cast<int64_t>(time_in(own, time) - booked_[place_of(own)] * period_);
  });
  add_sample(state, 1);
  return state;
}

}  // namespace pskit
