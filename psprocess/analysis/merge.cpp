#include "psprocess/analysis/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveats.hpp"
#include "psprocess/analysis/code_sum.hpp"

namespace pskit::psprocess {
namespace {

// Keeps the order of the first report's list, and sorts what others add, so that the order of the
// inputs does not show.
template <typename Item>
void add_others(std::vector<Item>& first, const std::set<Item>& all) {
  for (const Item& item : all) add_once(first, item);
}

template <typename Item>
void note_all(std::set<Item>& all, const std::vector<Item>& more) {
  all.insert(more.begin(), more.end());
}

// "1, 4-6"
std::string missing_among(const std::set<unsigned>& present, unsigned count) {
  std::vector<std::string> ranges;
  unsigned next = 0;
  const auto add_gap_before = [&](unsigned end) {
    if (next < end)
      ranges.push_back(next + 1 == end ? std::to_string(next)
                                       : fmt::format("{}-{}", next, end - 1));
    next = end + 1;
  };
  for (auto rank = present.begin(); rank != present.lower_bound(count); ++rank)
    add_gap_before(*rank);
  add_gap_before(count);
  return abridged_list(ranges);
}

// Whole microseconds, as reports hold them, add up the same in any order.
double rounded_sum(double a, double b) { return (std::round(a * 1e6) + std::round(b * 1e6)) / 1e6; }

auto order_of(const Execution& execution) {
  return std::tie(execution.rank, execution.run, execution.hostname, execution.pid,
                  execution.thread, execution.date);
}

}  // namespace

std::string likeness(const Report& report) {
  std::vector<std::string> events;
  if (const auto* profile = std::get_if<Profile>(&report.data)) {
    events.push_back(fmt::format("{}@{} {}", profile->event.name, profile->threshold,
                                 profile->callgraph.empty()));
  } else {
    for (const EventCount& entry : std::get<Counts>(report.data).events) {
      events.push_back(entry.event.name);
    }
  }
  std::ranges::sort(events);
  return fmt::format("{}\n{}\n{}\n{}", report.data.index(), join(events, "\n"),
                     report.method.engine, report.method.domain);
}

bool comes_before(const Execution& a, const Execution& b) { return order_of(a) < order_of(b); }

class Merger::Sum {
 public:
  void add(Report report) {
    add_execution(report.execution);
    note_all(substitutions_, report.method.substitutions);
    note_all(unavailable_, report.method.unavailable);
    note_all(notes_, report.method.notes);
    if (const auto* counts = std::get_if<Counts>(&report.data)) note_all(metrics_, counts->metrics);
    if (!report.annotation.empty()) annotations_.insert(report.annotation);
    if (CodeSamples* code = std::get_if<Profile>(&report.data))
      samples_.add(std::exchange(*code, {}));
    calls_.add(std::exchange(report.calls, {}));
    append(regions_, std::exchange(report.regions, {}));
    if (reports_++ == 0) {
      sum_ = std::move(report);
      return;
    }
    // The first in order lends the sum its descriptions.
    if (comes_before(report.execution, sum_.execution)) std::swap(report, sum_);

    std::visit([&](const auto& data) { add_data(data); }, report.data);
  }

  Merged finish() const {
    Merged merged{sum_,
                  reports_,
                  runs_.size(),
                  {commands_.begin(), commands_.end()},
                  {hosts_.begin(), hosts_.end()},
                  command_lines_.size()};
    merged.report.annotation = join({annotations_.begin(), annotations_.end()}, "; ");
    add_others(merged.report.method.substitutions, substitutions_);
    add_others(merged.report.method.unavailable, unavailable_);
    add_others(merged.report.method.notes, notes_);
    if (auto* counts = std::get_if<Counts>(&merged.report.data))
      add_others(counts->metrics, metrics_);
    describe_whole(merged.report.execution);
    if (CodeSamples* code = std::get_if<Profile>(&merged.report.data)) *code = samples_.result();
    merged.report.calls = calls_.result();
    merged.report.regions = regions_;
    std::ranges::stable_sort(merged.report.regions, {}, [](const ThreadRegions& thread) {
      return std::pair(thread.pid, thread.thread);
    });
    return merged;
  }

 private:
  struct RunSum {
    std::optional<double> wall_seconds;
    unsigned size = 0;
    std::set<unsigned> ranks;
  };

  void add_execution(const Execution& execution) {
    commands_.insert(execution.command);
    hosts_.insert(execution.hostname);
    if (!execution.command_line.empty()) command_lines_.insert(execution.command_line);
    if (execution.incomplete) gaps_.insert(*execution.incomplete);
    signal_ = std::max(signal_, execution.signal);
    exit_status_ = std::max(exit_status_, execution.exit_status);
    // The reports of one run overlap in time; runs follow each other.
    RunSum& run = runs_[execution.run];
    run.wall_seconds = std::max(run.wall_seconds, execution.wall_seconds);
    run.size = std::max(run.size, execution.ranks.value_or(0));
    if (execution.rank) run.ranks.insert(*execution.rank);
    if (!execution.cpu_seconds) cpu_.reset();
    if (!cpu_) return;
    cpu_ = {rounded_sum(cpu_->user, execution.cpu_seconds->user),
            rounded_sum(cpu_->system, execution.cpu_seconds->system)};
  }

  void describe_whole(Execution& execution) const {
    execution.cpu_seconds = cpu_;
    execution.signal = signal_;
    execution.exit_status = exit_status_;
    std::set<std::string> gaps = gaps_;
    execution.wall_seconds = 0;
    for (const auto& [name, run] : runs_) {
      if (!run.wall_seconds) execution.wall_seconds.reset();
      if (execution.wall_seconds) *execution.wall_seconds += *run.wall_seconds;
      const std::string missing = missing_among(run.ranks, run.size);
      if (!missing.empty())
        gaps.insert(fmt::format("of {} ranks, these are missing: {}.", run.size, missing));
    }
    if (!gaps.empty()) execution.incomplete = join({gaps.begin(), gaps.end()}, " Also, ");
  }

  void add_data(const Profile& more) {
    auto& profile = std::get<Profile>(sum_.data);
    profile.lost = checked_sum(profile.lost, more.lost);
    profile.throttled = checked_sum(profile.throttled, more.throttled);
    if (!more.total) profile.total.reset();
    if (profile.total) *profile.total += *more.total;
  }

  void add_data(const Counts& more) {
    auto& counts = std::get<Counts>(sum_.data);
    counts.multiplexed = counts.multiplexed || more.multiplexed;

    const auto name_of = [](const EventCount& entry) { return entry.event.name; };
    for (const EventCount& entry : more.events) {
      std::ranges::find(counts.events, entry.event.name, name_of)->count += entry.count;
    }
  }

  Report sum_;
  size_t reports_ = 0;
  std::set<std::string> commands_, command_lines_, hosts_, gaps_, annotations_, notes_;
  std::optional<int> signal_, exit_status_;
  std::map<std::string, RunSum> runs_;
  std::set<Substitution> substitutions_;
  std::set<Unavailable> unavailable_;
  std::set<Metric> metrics_;
  std::optional<CpuTime> cpu_ = CpuTime{};
  CodeSum samples_;
  CodeSum calls_;
  std::vector<ThreadRegions> regions_;
};

Merger::Merger() = default;
Merger::Merger(Merger&& other) noexcept = default;
Merger::~Merger() = default;

void Merger::add(Report report) {
  std::unique_ptr<Sum>& sum = sums_[likeness(report)];
  if (!sum) sum = std::make_unique<Sum>();
  sum->add(std::move(report));
}

std::vector<Merged> Merger::finish() const {
  std::vector<Merged> all;
  all.reserve(sums_.size());
  for (const auto& [likeness, sum] : sums_) all.push_back(sum->finish());
  return all;
}

}  // namespace pskit::psprocess
