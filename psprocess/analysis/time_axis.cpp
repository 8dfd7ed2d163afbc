#include "psprocess/analysis/time_axis.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace pskit::psprocess {

void TimeAxis::add(const Report& report) {
  const Execution& run = report.execution;
  launches_.add(run);
  // Only what tells its run, since there may be thousands.
  Execution& kept = reports_.emplace_back(Execution(), report.profile()->timeline.value()).first;
  kept.started = run.started;
  kept.run = run.run;
  kept.instance = run.instance;
  kept.rank = run.rank;
}

std::optional<Timeline> TimeAxis::line_up() {
  grouping_ = launches_.group();
  for (const auto& [run, timeline] : reports_) {
    if (!run.started) continue;
    int64_t& start = starts_.try_emplace(grouping_.run_of(run), *run.started).first->second;
    start = std::min(start, *run.started);
  }
  std::optional<Timeline> grid;
  for (const auto& [run, timeline] : std::exchange(reports_, {})) {
    const uint64_t offset = offset_of(run);
    grid = common_grid(grid, Timeline{{offset + timeline.span.from, offset + timeline.span.to},
                                      timeline.slice_ns});
  }
  return grid;
}

uint64_t TimeAxis::offset_of(const Execution& execution) const {
  const auto start = starts_.find(grouping_.run_of(execution));
  if (start == starts_.end() || !execution.started) return 0;
  return std::min(static_cast<uint64_t>(*execution.started) - static_cast<uint64_t>(start->second),
                  kLongestRunNs);
}

std::optional<Timeline> common_grid(const std::optional<Timeline>& a,
                                    const std::optional<Timeline>& b) {
  if (!a || !b) return a ? a : b;
  Timeline grid{a->span.with(b->span), std::max(a->slice_ns, b->slice_ns)};
  grid.fit_slices();
  return grid;
}

SliceRange Window::slices_of(const Timeline& grid, TimeSpan measured) const {
  if ((from && *from >= measured.to) || (to && *to <= measured.from)) {
    const bool is_late = from && *from >= measured.to;
    fail(
        "{} {} is outside the run, which was measured from {} s to {} s; choose a time within that",
        is_late ? "--from" : "--to", seconds_text(is_late ? from.value_or(0) : to.value_or(0)),
        seconds_text(measured.from), seconds_text(measured.to));
  }
  const TimeSpan wanted{std::max(from.value_or(0), grid.span.from),
                        std::min(to.value_or(UINT64_MAX), grid.span.to)};
  const auto middle_of = [](TimeSpan span) { return span.from + span.length() / 2; };
  SliceRange slices{grid.slice_at(wanted.from), grid.slice_at(wanted.to)};
  if (middle_of(grid.span_of(slices.first)) < wanted.from) ++slices.first;
  if (middle_of(grid.span_of(slices.last)) > wanted.to) --slices.last;
  if (slices.first <= slices.last) return slices;
  return {grid.slice_at(middle_of(wanted)), grid.slice_at(middle_of(wanted))};
}

}  // namespace pskit::psprocess
