#include "psrun/running_process.hpp"

#include "libpsmeasure/system/process_info.hpp"
#include "psrun/signals.hpp"

namespace pskit::psrun {

void RunningProcess::start() {
  started_ = std::chrono::steady_clock::now();
  usage_at_start_ = usage_of(pid_, false);
}

void RunningProcess::on_signal(const signalfd_siginfo& signal) {
  const auto number = static_cast<int>(signal.ssi_signo);
  is_told_to_end_ = is_told_to_end_ || is_request_to_end(number);
  if (is_stop_signal(number)) take_default_action(number);
}

std::optional<std::chrono::microseconds> RunningProcess::interval() const {
  return std::chrono::milliseconds(20);
}

bool RunningProcess::has_ended() {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  return is_told_to_end_ || !has_lived_since(pid_, given_at_) ||
         (duration_seconds_ && elapsed.count() >= *duration_seconds_);
}

Progress RunningProcess::progress() {
  Progress progress;
  if (is_alive(pid_) && !has_lived_since(pid_, given_at_)) return progress;
  const auto now = usage_of(pid_, false);
  if (now && usage_at_start_) progress.usage = now->since(*usage_at_start_);
  return progress;
}

}  // namespace pskit::psrun
