#include "psrun/measured_part.hpp"

#include <algorithm>

namespace pskit::psrun {
namespace {

MeasuredPart::Clock::duration as_duration(double seconds) {
  return std::chrono::round<MeasuredPart::Clock::duration>(std::chrono::duration<double>(seconds));
}

uint64_t nanoseconds_in(MeasuredPart::Clock::duration duration) {
  return static_cast<uint64_t>(std::chrono::nanoseconds(duration).count());
}

}  // namespace

void MeasuredPart::start_run(Clock::time_point time) {
  run_start_ = time;
  if (!options_.delay_seconds) return begin({time, ResourceUsage{.context_switches = 0}});
  next_change_ = time + as_duration(*options_.delay_seconds);
}

void MeasuredPart::begin(const Bound& bound) {
  begin_ = bound;
  next_change_ = options_.scope.stops_early
                     ? bound.time + as_duration(options_.duration_seconds.value())
                     : Clock::time_point::max();
}

void MeasuredPart::change_if_due() {
  if (Clock::now() < next_change_) return;
  const std::optional<ResourceUsage> usage = subject_.progress().usage;
  const Bound bound{Clock::now(), usage};
  const uint64_t time = nanoseconds_in(bound.time.time_since_epoch());
  if (!begin_) {
    session_.begin_part(time);
    return begin(bound);
  }
  session_.end_part(time);
  end_ = bound;
  next_change_ = Clock::time_point::max();
}

std::optional<ResourceUsage> MeasuredPart::usage_within(
    const std::optional<ResourceUsage>& usage) const {
  const std::optional<ResourceUsage>& last = end_ ? end_->usage : usage;
  if (!begin_ || !begin_->usage || !last) return std::nullopt;
  return last->since(*begin_->usage);
}

void MeasuredPart::narrow(Execution& run, Clock::time_point end) const {
  if (!options_.scope.is_part_of_run()) return;
  if (!begin_ && !run.incomplete)
    run.incomplete = "the run ended before its --delay did, so nothing was measured.";
  if (end_) end = std::min(end, end_->time);
  const Clock::time_point start = begin_ ? std::min(begin_->time, end) : end;
  run.part = {nanoseconds_in(start - run_start_), nanoseconds_in(end - run_start_)};
  run.wall_seconds = std::chrono::duration<double>(end - start).count();
}

}  // namespace pskit::psrun
