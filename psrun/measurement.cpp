#include "psrun/measurement.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <ctime>

#include "common/lists.hpp"
#include "libpsmeasure/record/output/execution.hpp"

namespace pskit::psrun {
namespace {

using namespace std::chrono_literals;

// A short run pays for no checkpoint, and none is ever 10 s old.
constexpr auto kFirstCheckpoint = 250ms;
constexpr auto kCheckpointPeriod = 8s;
// When many processes share one file, writing it takes at most one part in this many of the time.
constexpr int kRestPerWrite = 50;
constexpr auto kLookAtWritingPeriod = 10ms;

}  // namespace

Measurement::Measurement(const Context& context, Session& session, Subject& subject, Execution run)
    : context_(context), session_(session), subject_(subject), run_(std::move(run)) {}

Progress Measurement::run() {
  const Options& options = context_.options;
  run_.pid = subject_.target().pid;
  session_.attach(subject_.target());
  descriptors_ = session_.descriptors();
  set_start(run_, std::chrono::system_clock::now());
  started_ = Clock::now();
  subject_.start();
  part_.start_run(started_);
  next_checkpoint_ = started_ + kFirstCheckpoint;
  if (session_.is_simulated() && !context_.notices.is_silent()) next_progress_ = started_ + 1s;
  if (options.resource_seconds) {
    resources_.emplace(subject_.target().pid, *options.resource_seconds);
    next_resource_sample_ = started_ + std::chrono::seconds(*options.resource_seconds);
  }

  for (wait(); !subject_.has_ended(); wait()) do_what_is_due();

  Progress progress = subject_.progress();
  const Execution whole = execution(progress);
  session_.service();
  if (writing_.valid()) writing_.get();
  append(ended_, session_.take_ended(whole));
  store(std::move(ended_));
  std::vector<TaskSnapshot> rest =
      session_.collect(whole, {true, part_.usage_within(progress.usage)});
  if (progress.ended_unseen && !rest.empty() && !rest.front().results.task) {
    rest.front().results.caveats.add(
        note(progress.end_time
                 ? "psrun was stopped when the program ended, so the wall time ends where the "
                   "scheduler last ran its first thread."
                 : "psrun was stopped when the program ended, so the wall time is unknown."));
  }
  store(std::move(rest));
  if (resources_) {
    context_.store.add_resources(whole, resources_->to_xml(whole, progress));
  }
  return progress;
}

void Measurement::wait() {
  const Clock::time_point now = Clock::now();
  const Clock::time_point next_write =
      writing_.valid() ? now + kLookAtWritingPeriod : next_checkpoint_;
  Clock::duration timeout =
      std::min({next_write, next_resource_sample_, next_progress_, part_.next_change()}) - now;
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
  part_.change_if_due();
  session_.service();
  if (context_.options.scope.split != Split::kNone) {
    Execution so_far = run_;
    part_.narrow(so_far, Clock::now());
    append(ended_, session_.take_ended(so_far));
  }
  if (!is_writing()) start_writing();
  if (Clock::now() >= next_progress_) show_progress();
  if (resources_ && Clock::now() >= next_resource_sample_) {
    resources_->sample();
    next_resource_sample_ =
        Clock::now() + std::chrono::seconds(context_.options.resource_seconds.value_or(1));
  }
}

void Measurement::show_progress() {
  next_progress_ = Clock::now() + 1s;
  const std::string counted = session_.progress();
  title_.show(fmt::format("psrun: simulating {}, {} s{}", run_.command,
                          (Clock::now() - started_) / 1s, counted.empty() ? "" : ", " + counted));
}

bool Measurement::is_writing() {
  if (!writing_.valid()) return false;
  if (writing_.wait_for(0s) == std::future_status::timeout) return true;
  writing_.get();  // where no thread could be started, this does the work
  return false;
}

void Measurement::start_writing() {
  const Clock::time_point start = Clock::now();
  if (context_.store.has_unwritten())
    next_checkpoint_ = std::min(next_checkpoint_, earliest_checkpoint_);
  const bool is_due = start >= next_checkpoint_;
  if (is_due) next_checkpoint_ = start + kCheckpointPeriod;

  std::optional<std::vector<TaskSnapshot>> open;
  if (is_due && !context_.options.resources_only) {
    Progress progress = subject_.progress();
    progress.incomplete = "this is a checkpoint, written while the program was running.";
    open = session_.collect(execution(progress), {false, part_.usage_within(progress.usage)});
  }
  if (!open && ended_.empty()) return;
  to_write_ = {std::exchange(ended_, {}), std::move(open)};
  writing_ = std::async([this, start] {
    store(std::move(to_write_.ended));
    if (!to_write_.open) return;
    context_.store.checkpoint(reports_of(std::move(*to_write_.open)));
    earliest_checkpoint_ = start + (Clock::now() - start) * kRestPerWrite;
  });
}

void Measurement::store(std::vector<TaskSnapshot> ended) {
  if (context_.options.resources_only) return;
  const std::vector<TaskReport> tasks = reports_of(std::move(ended));
  context_.notices.remember(tasks);
  context_.store.add(tasks);
}

std::vector<TaskReport> Measurement::reports_of(std::vector<TaskSnapshot> snapshots) const {
  std::vector<TaskReport> tasks;
  for (TaskSnapshot& snapshot : snapshots) {
    tasks.push_back(session_.report_of(std::move(snapshot)));
    tasks.back().report.annotation = context_.options.annotation;
  }
  return tasks;
}

Execution Measurement::execution(const Progress& progress) const {
  Execution execution = run_;
  const Clock::time_point end = progress.end_time.value_or(Clock::now());
  if (progress.end_time || !progress.ended_unseen)
    execution.wall_seconds = std::chrono::duration<double>(end - started_).count();
  if (const auto usage = part_.usage_within(progress.usage)) execution.cpu_seconds = usage->cpu;
  execution.exit_status = progress.exit_status;
  execution.signal = progress.signal;
  execution.incomplete = progress.incomplete;
  part_.narrow(execution, end);
  return execution;
}

}  // namespace pskit::psrun
