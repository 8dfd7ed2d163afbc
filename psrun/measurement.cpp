#include "psrun/measurement.hpp"

#include <poll.h>

#include <algorithm>
#include <ctime>

#include "libpsreport/model/provenance.hpp"

namespace pskit::psrun {
namespace {

using namespace std::chrono_literals;

// A short run pays for no checkpoint, and none is ever 10 s old.
constexpr auto kFirstCheckpoint = 250ms;
constexpr auto kCheckpointPeriod = 8s;
// When many processes share one file, writing it takes at most one part in this many of the time.
constexpr int kRestPerWrite = 50;

}  // namespace

Measurement::Measurement(const Context& context, Session& session, Subject& subject, Execution run)
    : context_(context), session_(session), subject_(subject), run_(std::move(run)) {}

Progress Measurement::run() {
  const Options& options = context_.options;
  run_.pid = subject_.target().pid;
  session_.attach(subject_.target());
  descriptors_ = session_.descriptors();
  run_.date = report_date(std::time(nullptr));
  started_ = Clock::now();
  subject_.start();
  next_checkpoint_ = started_ + kFirstCheckpoint;
  if (options.resource_seconds) {
    resources_.emplace(subject_.target().pid, *options.resource_seconds);
    next_resource_sample_ = started_ + std::chrono::seconds(*options.resource_seconds);
  }

  for (wait(); !subject_.has_ended(); wait()) do_what_is_due();

  Progress progress = subject_.progress();
  const Execution whole = execution(progress);
  session_.service();
  store(session_.take_ended(whole));
  store(session_.collect(whole, {true, progress.usage}));
  if (resources_) {
    context_.store.add_resources(whole, resources_->to_xml(whole, progress));
  }
  return progress;
}

void Measurement::wait() {
  Clock::duration timeout = std::min(next_checkpoint_, next_resource_sample_) - Clock::now();
  for (const auto& interval : {session_.interval(), subject_.interval()}) {
    if (interval) timeout = std::min<Clock::duration>(timeout, *interval);
  }
  const int64_t nanoseconds = std::max<int64_t>(std::chrono::nanoseconds(timeout).count(), 0);
  const timespec limit{nanoseconds / 1000000000, nanoseconds % 1000000000};

  std::vector<pollfd> watched = {{context_.signals.descriptor(), POLLIN, 0}};
  for (const int fd : descriptors_) watched.push_back({fd, POLLIN, 0});
  ::ppoll(watched.data(), watched.size(), &limit, nullptr);
  for (const pollfd& entry : watched) {
    // An event whose threads have all ended stays ready for ever.
    if ((entry.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) std::erase(descriptors_, entry.fd);
  }
  take_signals();
}

void Measurement::take_signals() {
  while (const auto signal = context_.signals.next()) {
    const auto number = static_cast<int>(signal->ssi_signo);
    if (std::ranges::count(context_.options.snapshot_signals, number) > 0) {
      next_checkpoint_ = Clock::now();
      // Asking for a report must not kill the program, unless that is what the signal is for.
      if (!is_request_to_end(number)) continue;
    }
    was_told_to_end_ = was_told_to_end_ || is_request_to_end(number);
    subject_.on_signal(*signal);
  }
}

void Measurement::do_what_is_due() {
  session_.service();
  if (context_.options.scope.split != Split::kNone) store(session_.take_ended(run_));
  if (context_.store.has_unwritten()) {
    next_checkpoint_ = std::min(next_checkpoint_, earliest_checkpoint_);
  }
  if (Clock::now() >= next_checkpoint_) checkpoint();
  if (resources_ && Clock::now() >= next_resource_sample_) {
    resources_->sample();
    next_resource_sample_ =
        Clock::now() + std::chrono::seconds(context_.options.resource_seconds.value_or(1));
  }
}

void Measurement::checkpoint() {
  const Clock::time_point start = Clock::now();
  next_checkpoint_ = start + kCheckpointPeriod;
  if (context_.options.resources_only) return;
  Progress progress = subject_.progress();
  progress.incomplete = "this is a checkpoint, written while the program was running.";
  context_.store.checkpoint(
      annotated(session_.collect(execution(progress), {false, progress.usage})));
  earliest_checkpoint_ = start + (Clock::now() - start) * kRestPerWrite;
}

void Measurement::store(std::vector<TaskReports> ended) {
  if (context_.options.resources_only) return;
  context_.notices.remember(ended);
  context_.store.add(annotated(std::move(ended)));
}

std::vector<TaskReports> Measurement::annotated(std::vector<TaskReports> tasks) const {
  for (TaskReports& task : tasks) {
    for (Report& report : task.reports) report.annotation = context_.options.annotation;
  }
  return tasks;
}

Execution Measurement::execution(const Progress& progress) const {
  Execution execution = run_;
  execution.wall_seconds = std::chrono::duration<double>(Clock::now() - started_).count();
  if (progress.usage) execution.cpu_seconds = progress.usage->cpu;
  execution.exit_status = progress.exit_status;
  execution.signal = progress.signal;
  execution.incomplete = progress.incomplete;
  return execution;
}

}  // namespace pskit::psrun
