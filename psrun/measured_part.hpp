#pragma once

#include <chrono>

#include "libpsmeasure/record/session.hpp"
#include "psrun/options.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// The part of a run that --delay and --duration ask for; without them, it does nothing.
class MeasuredPart {
 public:
  using Clock = std::chrono::steady_clock;

  MeasuredPart(const Options& options, Session& session, Subject& subject)
      : options_(options), session_(session), subject_(subject) {}

  void start_run(Clock::time_point time);
  Clock::time_point next_change() const { return next_change_; }
  void change_if_due();

  // Each takes the whole run's, so far.
  std::optional<ResourceUsage> usage_within(const std::optional<ResourceUsage>& usage) const;
  void narrow(Execution& run, Clock::time_point end) const;

 private:
  struct Bound {
    Clock::time_point time;
    std::optional<ResourceUsage> usage;
  };

  void begin(const Bound& bound);

  const Options& options_;
  Session& session_;
  Subject& subject_;
  Clock::time_point run_start_;
  Clock::time_point next_change_ = Clock::time_point::max();
  std::optional<Bound> begin_;
  std::optional<Bound> end_;
};

}  // namespace pskit::psrun
