#include "libpsmeasure/record/pipeline/wall_clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {
namespace {

using namespace std::chrono_literals;

// A wait that has lasted so long is likely to go on.
constexpr uint64_t kDormantNs = 50000000;
// A look that took longer was kept waiting for a CPU.
constexpr uint64_t kDearestLookNs = 500000;
// Samples of CPU time come at the ends of their periods, of which a thread has one on each CPU.
constexpr uint64_t kLaggingSamples = 2;

std::shared_ptr<Snapshot> snapshot_in_place(const std::string& directory,
                                            const BlockingCall& call) {
  constexpr uint64_t kPageBytes = 4096;
  constexpr size_t kMostPages = 256;
  auto snapshot = std::make_shared<Snapshot>();
  snapshot->registers.emplace(Registers{call.pc}).values[kStackPointer] = call.stack_pointer;
  snapshot->read_missing = [&directory, pages = std::map<uint64_t, std::string>()](
                               uint64_t address) mutable -> std::optional<uint64_t> {
    const uint64_t page = address - address % kPageBytes;
    if (!pages.contains(page)) {
      if (pages.size() == kMostPages) return std::nullopt;
      pages[page] = memory_in(directory, page, kPageBytes + sizeof address);
    }
    return word_in(pages[page], address - page);
  };
  return snapshot;
}

}  // namespace

WallClock::WallClock(Pipeline& pipeline, const ModuleTable& modules, const PlannedEvent& event)
    : pipeline_(pipeline),
      causes_(modules),
      period_ns_(period_ns_of(event)),
      has_switches_(event.engine == EngineKind::kKernel),
      has_stacks_(event.callgraph != Callgraph::kNone) {}

std::chrono::microseconds WallClock::interval() const {
  return std::clamp<std::chrono::microseconds>(std::chrono::microseconds(period_ns_ / 1000), 1ms,
                                               10ms);
}

void WallClock::on_start(const ProcessTracker::Thread& thread, uint64_t time) {
  if (is_over_) return;
  const auto entry = threads_.insert_or_assign(
      thread->tid, Watched{thread,
                           proc_directory(thread->process->pid, thread->tid),
                           {time, ThreadState::kRunning, {}, period_ns_, has_switches_},
                           time});
  give_turn(entry.first->second);
}

// It queues until its first switch. A source with no switches hears of it only once it runs.
void WallClock::on_creation(const Record& record) {
  if (has_switches_) on_switch(record, ThreadState::kRunnable);
}

void WallClock::on_end(const TrackedThread& thread, uint64_t time) {
  auto watched = threads_.extract(thread.tid);
  if (watched) settle(watched.mapped(), time, true);
}

void WallClock::on_switch(const Record& record, ThreadState state) {
  const auto found = threads_.find(record.tid);
  if (found == threads_.end()) return;
  ThreadLedger& ledger = found->second.ledger;
  ledger.follow_switch(state, record.time);
  std::optional<OpenWait>& wait = found->second.wait;
  if (!wait || wait->end || record.time < wait->seen_at) return;
  wait->end = {record.time,
               ledger.time_in(ThreadState::kBlocked, record.time) + ledger.wake_up_delay()};
  if (found->second.is_dormant) give_turn(found->second);
}

void WallClock::on_sample(CompletedSample& sample) {
  sample.state = ThreadState::kRunning;
  const auto found = threads_.find(sample.thread->tid);
  if (found == threads_.end()) return;
  found->second.ledger.add_sample(sample.state, sample.weight);
  found->second.last_seen = sample;
  if (found->second.is_dormant && !has_switches_) give_turn(found->second);
}

void WallClock::look(uint64_t time) {
  if (std::chrono::nanoseconds(time - now_) < interval() / 2) return;
  now_ = time;
  if (is_all_still()) {
    still_until_ = time;
    return;
  }
  for (const auto& [turns, allowance] :
       {std::pair(&active_, &for_active_), std::pair(&dormant_, &for_dormant_)}) {
    for (size_t left = turns->size(); left > 0; --left) {
      const uint64_t start = monotonic_time();
      if (allowance->paid_until > start + allowance->burst_ns) break;
      const Turn turn = turns->front();
      turns->pop_front();
      const auto found = threads_.find(turn.tid);
      if (found == threads_.end() || found->second.turn != turn.number) continue;
      look_at(found->second);
      give_turn(found->second);
      allowance->paid_until = std::max(allowance->paid_until, start) +
                              std::min(monotonic_time() - start, kDearestLookNs) * allowance->parts;
    }
  }
}

// Whether no thread has run since it was last looked at, as in a job that hangs.
bool WallClock::is_all_still() {
  if (!active_.empty() || dormant_.empty()) return false;
  const uint64_t cpu_ns = cpu_ns_of(pipeline_.processes().live_processes());
  if (std::exchange(cpu_ns_, cpu_ns) != cpu_ns || cpu_ns == 0) last_stirred_ = monotonic_time();
  const auto longest_unseen = threads_.find(dormant_.front().tid);
  return longest_unseen != threads_.end() &&
         longest_unseen->second.turn == dormant_.front().number &&
         longest_unseen->second.looked_at > last_stirred_;
}

void WallClock::give_turn(Watched& watched) {
  const std::optional<OpenWait>& wait = watched.wait;
  watched.is_dormant = wait && (has_switches_ ? !wait->end
                                              : wait->seen_at + kDormantNs < now_ &&
                                                    watched.last_seen.time <= wait->seen_at);
  watched.turn = ++turns_given_;
  if (watched.is_dormant && has_switches_) return;
  (watched.is_dormant ? dormant_ : active_).push_back({watched.thread->tid, watched.turn});
}

void WallClock::look_at(Watched& watched) {
  using enum ThreadState;
  ThreadLedger& ledger = watched.ledger;
  const uint64_t start = monotonic_time();
  // Switches have come only up to the start of this round.
  const uint64_t time = has_switches_ ? now_ : start;
  const uint64_t last_look = std::max(std::exchange(watched.looked_at, time), still_until_);
  const uint64_t blocked_before = ledger.time_in(kBlocked, last_look);
  const auto times = scheduler_times_in(watched.directory);
  (times ? has_read_scheduler_ : has_missed_scheduler_) = true;
  const bool has_run = !times || ledger.follow_reading(*times, time);
  if (!has_switches_ && watched.wait && !has_run) return;

  const auto call = blocking_call_in(watched.directory);
  if (!has_switches_ && !times) {
    if (!exists(watched.directory)) return;
    ledger.follow_guess(time);
  }
  ledger.follow_look(call.has_value());
  if (watched.wait && watched.wait->end) {
    const auto [woken_at, blocked] = *watched.wait->end;
    end_wait(watched, woken_at, blocked - std::min(blocked, ledger.wake_up_delay()));
  } else if (watched.wait) {
    // When it passed from one wait to the next is unknown.
    const uint64_t blocked = ledger.time_in(kBlocked, time);
    end_wait(watched, call ? std::midpoint(last_look, time) : time,
             call ? std::midpoint(blocked_before, blocked) : blocked);
  }
  const uint64_t running = ledger.time_in(kRunning, time);
  book_due(watched, kRunning, running - std::min(running, kLaggingSamples * period_ns_), time);
  book_due(watched, kRunnable, ledger.time_in(kRunnable, time), time);

  const auto sample = call ? sample_of_wait(watched, *call) : std::nullopt;
  if (!sample) return;
  watched.wait = {*sample, start};
  watched.last_seen = *sample;
}

// Empty where the thread has moved on meanwhile.
std::optional<CompletedSample> WallClock::sample_of_wait(const Watched& watched,
                                                         const BlockingCall& call) {
  const pid_t pid = watched.thread->process->pid;
  const pid_t tid = watched.thread->tid;
  // The timer's agent tells of a name only when its thread runs.
  const std::string name = has_switches_ ? "" : read_system_file(watched.directory + "/comm");
  if (!name.empty()) pipeline_.add({now_, pid, tid, ThreadName{name}});
  if (call.pc == 0) {
    was_refused_ = true;
    return CompletedSample{.time = now_, .wait = {WaitCause::kOther}};
  }
  ProcessTracker& processes = pipeline_.processes();
  if (!processes.address_space(pid).locate(call.pc)) processes.look_for_new_code(pid, now_);
  const SampleRecord raw{.address = call.pc,
                         .snapshot = snapshot_in_place(watched.directory, call)};
  CompletedSample sample = pipeline_.complete({now_, pid, tid, {}}, raw, true);
  sample.wait = causes_.wait_in(call, watched.directory, sample.stack);
  sample.during.clear();  // it holds for a moment only
  if (!has_stacks_) {
    sample.stack.resize(1);
    sample.is_truncated = false;
  }
  if (blocking_call_in(watched.directory) != call) return std::nullopt;
  return sample;
}

void WallClock::end_wait(Watched& watched, uint64_t time, uint64_t blocked_ns) {
  book_due(watched, ThreadState::kBlocked, blocked_ns, time);
  watched.last_wait = std::move(watched.wait.value().sample);
  watched.wait.reset();
}

void WallClock::start_over(uint64_t time) {
  for (auto& [tid, watched] : threads_) {
    const bool is_blocked = blocking_call_in(watched.directory).has_value();
    watched.ledger = {time, is_blocked ? ThreadState::kBlocked : ThreadState::kRunning,
                      scheduler_times_in(watched.directory).value_or(SchedulerTimes{}), period_ns_,
                      has_switches_};
    watched.looked_at = time;
    watched.wait.reset();
    give_turn(watched);
  }
}

void WallClock::settle(uint64_t time, bool is_last) {
  for (auto& [tid, watched] : threads_) settle(watched, time, is_last);
  if (!is_last) return;
  is_over_ = true;
  threads_.clear();
}

void WallClock::settle(Watched& watched, uint64_t time, bool is_last) {
  using enum ThreadState;
  ThreadLedger& ledger = watched.ledger;
  if (!is_last) {
    // Only what is sure: the wait may have ended since.
    if (!watched.wait || watched.wait->end) return;
    const uint64_t until = has_switches_ ? now_ : std::max(watched.looked_at, still_until_);
    if (ledger.state() == kBlocked)
      book_due(watched, kBlocked, ledger.time_in(kBlocked, until), until);
    return;
  }
  // With no switches, the time that a thread has lost to its hypervisor looks blocked.
  const bool has_waited = has_switches_ || watched.wait || watched.last_wait;
  const uint64_t blocked = ledger.time_in(kBlocked, time);
  const bool has_woken = watched.wait && watched.wait->end;
  if (has_waited) book_due(watched, kBlocked, blocked, has_woken ? watched.wait->end->first : time);
  book_due(watched, kRunning, ledger.time_in(kRunning, time), time);
  book_due(watched, kRunnable, ledger.time_in(kRunnable, time) + (has_waited ? 0 : blocked), time);
  // Lives that are shorter than a period then get their share on average.
  const uint64_t phase = (watched.thread->serial + 1) * 0x9e3779b97f4a7c15U % period_ns_;
  while (const auto state = ledger.take_remainder(time, phase))
    book(watched, *state == kBlocked && !has_waited ? kRunnable : *state, 1, time);
}

void WallClock::book_due(Watched& watched, ThreadState state, uint64_t nanoseconds, uint64_t time) {
  if (const uint64_t due = watched.ledger.take_due(state, nanoseconds))
    book(watched, state, due, time);
}

void WallClock::book(Watched& watched, ThreadState state, uint64_t samples, uint64_t time) {
  CompletedSample sample{.region = watched.last_seen.region};
  if (state == ThreadState::kRunnable) {
    sample = watched.last_seen;
    sample.wait = {};
  } else if (state == ThreadState::kBlocked) {
    sample.wait = {WaitCause::kOther};
    sample = watched.wait ? watched.wait->sample : watched.last_wait.value_or(sample);
  }
  sample.time = time;
  sample.duration = samples * period_ns_;
  sample.thread = watched.thread;
  sample.weight = samples;
  sample.state = state;
  pipeline_.book(std::move(sample));
}

Caveats WallClock::caveats() const {
  Caveats caveats;
  if (was_refused_) {
    caveats.add(note(
        "Where and why some threads were blocked is unknown, since this user may not look into "
        "them. Start the program under psrun, or see kernel.yama.ptrace_scope."));
  }
  if (has_missed_scheduler_ && !has_read_scheduler_) {
    caveats.add(note(fmt::format("This kernel has no /proc/PID/schedstat, so {}.",
                                 has_switches_
                                     ? "a thread that is woken counts as blocked until it has a CPU"
                                     : "time that is spent queueing for a CPU counts as running")));
  }
  return caveats;
}

}  // namespace pskit
