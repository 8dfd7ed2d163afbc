#pragma once

#include "common/clock.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// The subject of --pid. It is only ever watched: a signal to psrun ends the measuring alone.
class RunningProcess : public Subject {
 public:
  RunningProcess(pid_t pid, std::optional<double> duration_seconds)
      : pid_(pid), duration_seconds_(duration_seconds) {}

  Target target() const override { return {pid_, true}; }
  void start() override;
  void on_signal(const signalfd_siginfo& signal) override;
  std::optional<std::chrono::microseconds> interval() const override;
  bool has_ended() override;
  Progress progress() override;

 private:
  pid_t pid_;
  uint64_t given_at_ = monotonic_time();  // later, the id may be another process's
  std::optional<double> duration_seconds_;
  std::chrono::steady_clock::time_point started_;
  std::optional<ResourceUsage> usage_at_start_;
  bool is_told_to_end_ = false;
};

}  // namespace pskit::psrun
