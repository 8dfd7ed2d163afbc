#include "psprocess/analysis/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/code_sum.hpp"

namespace pskit::psprocess {
namespace {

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

template <typename Item>
void add_new(std::vector<Item>& to, const std::vector<Item>& more) {
  for (const Item& item : more) add_once(to, item);
}

// Whole microseconds, as reports hold them, add up the same in any order.
double rounded_sum(double a, double b) { return (std::round(a * 1e6) + std::round(b * 1e6)) / 1e6; }

auto order_of(const Execution& execution) {
  return std::tie(execution.rank, execution.run, execution.hostname, execution.pid,
                  execution.thread, execution.date);
}

}  // namespace

class Merger::Sum {
 public:
  void add(Report report) {
    add_execution(report.execution);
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
    if (order_of(report.execution) < order_of(sum_.execution)) std::swap(report, sum_);
    add_new(sum_.method.substitutions, report.method.substitutions);
    add_new(sum_.method.unavailable, report.method.unavailable);
    add_new(sum_.method.notes, report.method.notes);
    std::visit([&](const auto& data) { add_data(data); }, report.data);
  }

  Merged finish() const {
    Merged merged{sum_,
                  reports_,
                  wall_by_run_.size(),
                  {commands_.begin(), commands_.end()},
                  {hosts_.begin(), hosts_.end()}};
    merged.report.annotation = join({annotations_.begin(), annotations_.end()}, "; ");
    if (reports_ > 1) describe_whole(merged.report.execution);
    if (CodeSamples* code = std::get_if<Profile>(&merged.report.data)) *code = samples_.result();
    merged.report.calls = calls_.result();
    merged.report.regions = regions_;
    std::ranges::stable_sort(merged.report.regions, {}, [](const ThreadRegions& thread) {
      return std::pair(thread.pid, thread.thread);
    });
    return merged;
  }

 private:
  void add_execution(const Execution& execution) {
    commands_.insert(execution.command);
    hosts_.insert(execution.hostname);
    if (execution.incomplete) gaps_.insert(*execution.incomplete);
    signal_ = std::max(signal_, execution.signal);
    exit_status_ = std::max(exit_status_, execution.exit_status);
    // The reports of one run overlap in time; runs follow each other.
    std::optional<double>& wall = wall_by_run_[execution.run];
    wall = std::max(wall, execution.wall_seconds);
    if (!execution.cpu_seconds) cpu_.reset();
    if (!cpu_) return;
    cpu_ = {rounded_sum(cpu_->user, execution.cpu_seconds->user),
            rounded_sum(cpu_->system, execution.cpu_seconds->system)};
  }

  void describe_whole(Execution& execution) const {
    execution.cpu_seconds = cpu_;
    execution.signal = signal_;
    execution.exit_status = exit_status_;
    if (!gaps_.empty()) execution.incomplete = join({gaps_.begin(), gaps_.end()}, " Also, ");
    execution.wall_seconds = 0;
    for (const auto& [run, wall] : wall_by_run_) {
      if (!wall) execution.wall_seconds.reset();
      if (execution.wall_seconds) *execution.wall_seconds += *wall;
    }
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
    add_new(counts.metrics, more.metrics);
    const auto name_of = [](const EventCount& entry) { return entry.event.name; };
    for (const EventCount& entry : more.events) {
      std::ranges::find(counts.events, entry.event.name, name_of)->count += entry.count;
    }
  }

  Report sum_;
  size_t reports_ = 0;
  std::set<std::string> commands_, hosts_, gaps_, annotations_;
  std::optional<int> signal_, exit_status_;
  std::map<std::string, std::optional<double>> wall_by_run_;
  std::optional<CpuTime> cpu_ = CpuTime{};
  CodeSum samples_;
  CodeSum calls_;
  std::vector<ThreadRegions> regions_;
};

Merger::Merger() = default;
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
