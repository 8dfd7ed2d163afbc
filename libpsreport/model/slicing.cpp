#include "libpsreport/model/slicing.hpp"

#include "libpsreport/model/profile_algebra.hpp"

namespace pskit {
namespace {

// place(labels, count, add) calls add(labels, count) for what is to become of each value.
template <typename Place>
void redistribute(Profile& profile, const Place& place) {
  const Interner<Sample> samples = std::exchange(profile.samples, {});
  const std::vector<uint64_t> values = std::exchange(profile.values, {});
  const Interner<Labels> labels = std::exchange(profile.labels, {});
  profile.labels.intern({});
  auto value = values.begin();
  for (const Sample& sample : samples) {
    for (size_t column = 0; column < profile.columns.size(); ++column) {
      place(labels[sample.labels], *value++, [&](const Labels& own, uint64_t count) {
        if (count > 0) profile.add({sample.stack, profile.labels.intern(own)}, column, count);
      });
    }
  }
}

// Where in the run they lie is unknown, so a part may have any of them.
void keep_gaps_of_whole_run(Report& report) {
  const Caveats whole = caveats_of(report);
  report.caveats.remove(CaveatKind::kOtherDomain);
  report.caveats.remove(CaveatKind::kLastPeriods);
  for (const Column& column : report.profile()->columns) {
    const uint64_t unsampled = unsampled_amount(whole.for_column(column.event.name));
    if (is_notable(unsampled, column))
      report.caveats.add_amount(CaveatKind::kUntimedGap, column.event.name, unsampled);
  }
}

// `drop` takes samples out. A counted total is the whole run's, so it goes too.
template <typename Drop>
void keep_part(Report& report, const Drop& drop) {
  keep_gaps_of_whole_run(report);
  Profile& profile = *report.profile();
  std::vector<uint64_t> before;
  for (size_t i = 0; i < profile.columns.size(); ++i) before.push_back(profile.total_samples(i));
  drop();
  for (size_t i = 0; i < profile.columns.size(); ++i) {
    Column& column = profile.columns[i];
    if (!column.total || !column.total->is_estimate()) {
      column.total.reset();
      continue;
    }
    // The samples of a multiplexed event share out its estimated total.
    const double share = static_cast<double>(profile.total_samples(i)) /
                         static_cast<double>(std::max<uint64_t>(before[i], 1));
    column.total->value =
        static_cast<uint64_t>(std::min(share * static_cast<double>(column.total->value), 1e19));
  }
}

void keep_slices(Report& report, SliceRange slices) {
  Profile& profile = *report.profile();
  Timeline& timeline = profile.timeline.value();
  const uint64_t one_in = std::exchange(timeline.one_in, 1);
  const auto place = [&](Labels labels, uint64_t count, const auto& add) {
    if (labels.slice < slices.first || labels.slice > slices.last) return;
    if (count > UINT64_MAX / one_in) fail_on_overflow();
    labels.slice -= slices.first - 1;
    add(labels, count * one_in);
  };
  keep_part(report, [&] { redistribute(profile, place); });
  timeline.span = timeline.span_of(slices);

  if (one_in == 1) return;
  report.caveats.add({CaveatKind::kThinnedTimes});
  for (Column& column : profile.columns) column.origin = Origin::kScaled;
}

}  // namespace

void move_to_grid(Profile& profile, Timeline grid, uint64_t offset) {
  const Timeline own = profile.timeline.value();
  grid.one_in = own.one_in;
  profile.timeline = grid;
  if (offset == 0 && own.span.from == grid.span.from && own.slice_ns == grid.slice_ns) return;
  relabel(profile, [&](Labels labels) {
    if (labels.slice == 0) return labels;
    const TimeSpan span = own.span_of(labels.slice);
    labels.slice = grid.slice_at(offset + span.from + span.length() / 2);
    return labels;
  });
}

void thin_times(Profile& profile, std::minstd_rand& random) {
  profile.timeline.value().one_in *= 2;
  redistribute(profile, [&](Labels labels, uint64_t count, const auto& add) {
    const uint64_t kept = labels.slice != 0 ? thinned_count(count, 2, random) : 0;
    add(labels, kept);
    labels.slice = 0;
    add(labels, count - kept);
  });
}

void keep_timed_samples(Report& report) {
  const Timeline& timeline = report.profile()->timeline.value();
  if (timeline.one_in > 1) keep_slices(report, timeline.all_slices());
}

void keep_stacks(Profile& profile, const std::vector<bool>& is_kept) {
  const Interner<Sample> samples = std::exchange(profile.samples, {});
  const std::vector<uint64_t> values = std::exchange(profile.values, {});
  const size_t columns = profile.columns.size();
  for (SampleId id = 0; id < samples.size(); ++id) {
    for (size_t i = 0; is_kept[samples[id].stack] && i < columns; ++i)
      profile.add(samples[id], i, values[id * columns + i]);
  }
}

void keep_stacks(Report& report, const std::vector<bool>& is_kept) {
  keep_part(report, [&] { keep_stacks(*report.profile(), is_kept); });
}

void cut_report(Report& report, const Timeline& grid, uint64_t offset, SliceRange slices) {
  const TimeSpan own = report.profile()->timeline.value().span;
  move_to_grid(*report.profile(), grid, offset);
  keep_slices(report, slices);

  Execution& run = report.execution;
  const TimeSpan part = grid.span_of(slices);
  const uint64_t from = std::max(part.from, offset + own.from);
  const double seconds = seconds_in(std::max(std::min(part.to, offset + own.to), from) - from);
  run.part = part;
  // Its times are now on the grid's clock.
  if (run.started) run.started = static_cast<int64_t>(static_cast<uint64_t>(*run.started) - offset);
  run.wall_seconds = std::min(seconds, run.wall_seconds.value_or(seconds));
  run.cpu_seconds.reset();
  report.calls = empty_call_counts();
  for (ThreadRegions& thread : report.regions) {
    for (Region& region : thread.regions) region = {.path = region.path, .calls = region.calls};
  }
}

}  // namespace pskit
