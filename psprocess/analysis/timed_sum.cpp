#include "psprocess/analysis/timed_sum.hpp"

#include <algorithm>

#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/model/slicing.hpp"
#include "psprocess/analysis/aggregate.hpp"

namespace pskit::psprocess {

void Activity::add(const Activity& more) {
  for (size_t i = 0; i < samples.size(); ++i) samples[i] += more.samples[i];
  if (more.function == function) {
    function_samples += more.function_samples;
  } else if (more.function_samples > function_samples) {
    function = more.function;
    function_samples = more.function_samples;
  }
}

void TimedSumBuilder::add(Report report) {
  keep_timed_samples(report);
  const Profile& profile = *report.profile();
  if (!sum_) {
    sum_ = {without_samples(profile)};
    sum_->functions.intern({});
  }
  add_samples(profile, sum_->profile);
  Origin& origin = sum_->profile.columns.front().origin;
  origin = std::max(origin, profile.columns.front().origin);

  const Table table = aggregate(profile, {Key::kThread, Key::kTime, Key::kState, Key::kFunction},
                                {}, task_of(report));
  std::map<const Task*, Strip*> strips;
  for (const Row& row : table.rows) {
    Strip*& strip = strips[row.labels->task];
    if (strip == nullptr) strip = &sum_->strips[*row.labels->task];
    Activity activity;
    const ThreadState state = std::max(row.labels->state, ThreadState::kRunning);
    activity.samples[static_cast<size_t>(state) - 1] = row.samples[0];
    if (state == ThreadState::kRunning) {
      activity.function = sum_->functions.intern(function_or_module(row));
      activity.function_samples = row.samples[0];
    }
    (*strip)[sum_->timeline().slice_at(row.labels->time.from)].add(activity);
  }
}

TimedSum TimedSumBuilder::finish(size_t runs) && {
  TimedSum sum = std::move(sum_.value());
  const Column& column = sum.profile.columns.front();
  const double nanoseconds =
      static_cast<double>(column.period) * static_cast<double>(column.event.nanoseconds_per_unit());
  sum.by_time = aggregate(sum.profile, {Key::kTime, Key::kFunction, Key::kState});
  sum.phases = find_phases(sum.by_time, sum.timeline(), nanoseconds / static_cast<double>(runs));
  return sum;
}

}  // namespace pskit::psprocess
