#include "libpshwpc/stopwatch.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "common/clock.hpp"
#include "common/error.hpp"
#include "libpshwpc/lock.hpp"

namespace pskit::api {
namespace {

// Times worked out in user space can step back by a few nanoseconds.
uint64_t since(uint64_t before, uint64_t now) { return now - std::min(before, now); }

}  // namespace

Stopwatch::Stopwatch(std::shared_ptr<const Setup> setup, unsigned thread)
    : setup_(std::move(setup)),
      counters_(setup_->events.counters(), setup_->events.requests().has_two_kinds),
      before_{std::vector<Reading>(setup_->events.counters().size())},
      now_(before_),
      sums_(before_.readings) {
  if (const int error = counters_.error()) {
    fail("cannot open this thread's counters: {}{}", errno_text(error), limit_advice(error));
  }
  span_.thread = thread;
  span_.started = std::chrono::system_clock::now();
  if (setup_->plan.mode == Mode::kProfile) {
    sampler_ = &samples_.emplace(setup_->plan, nullptr).add_sampler();
  }
}

void Stopwatch::start() {
  is_running_ = true;
  if (sampler_ != nullptr) sampler_->set_running(true);
  before_.cpu = cpu_time_of(RUSAGE_THREAD);
  before_.time = monotonic_time();
  counters_.read(before_.readings.data());
}

void Stopwatch::suspend() {
  add_until_now();
  if (sampler_ != nullptr) sampler_->set_running(false);
  is_running_ = false;
}

void Stopwatch::reset() {
  if (samples_) samples_->clear();
  add_until_now();
  std::ranges::fill(sums_, Reading{});
  span_ = {std::chrono::system_clock::now(), 0, {}, span_.thread};
}

void Stopwatch::add_until_now() {
  if (!is_running_) return;
  counters_.read(now_.readings.data());
  now_.time = monotonic_time();
  now_.cpu = cpu_time_of(RUSAGE_THREAD);
  for (size_t i = 0; i < sums_.size(); ++i) {
    const Reading& before = before_.readings[i];
    const Reading& now = now_.readings[i];
    sums_[i] += {since(before.value, now.value), since(before.enabled, now.enabled),
                 since(before.running, now.running)};
  }
  span_.nanoseconds += now_.time - before_.time;
  span_.cpu.user += now_.cpu.user - before_.cpu.user;
  span_.cpu.system += now_.cpu.system - before_.cpu.system;
  std::swap(before_, now_);
}

std::vector<CountOrReason> Stopwatch::counts() {
  add_until_now();
  std::vector<CountOrReason> counts;
  for (size_t event = 0; event < setup_->plan.events.size(); ++event) {
    // Reset, and not started since: in no time, nothing has happened.
    counts.push_back(
        span_.nanoseconds == 0 ? Count{} : setup_->events.count(event, sums_, counters_.error()));
  }
  return counts;
}

Report Stopwatch::report() {
  const std::vector<CountOrReason> by_event = counts();
  Results results;
  if (samples_) {
    const Lock lock;
    results = samples_->results();
  }
  // The report is of one thread, which has its number already.
  for (auto& [key, thread] : results.samples.profile.threads) thread.number = span_.thread;
  add_counts(setup_->plan, by_event, results);
  return make_report(*setup_, std::move(results), span_);
}

}  // namespace pskit::api
