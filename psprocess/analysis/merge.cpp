#include "psprocess/analysis/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/text/facts.hpp"
#include "psprocess/analysis/launches.hpp"
#include "psprocess/analysis/profile_sum.hpp"

namespace pskit::psprocess {
namespace {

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

std::string build_of_program(const Report& report) {
  const Execution& run = report.execution;
  if (!run.build_id.empty() || report.profile() == nullptr) return run.build_id;
  const Interner<Module>& modules = report.profile()->modules;
  const auto own = std::ranges::find(modules, run.executable, &Module::path);
  return own != modules.end() ? build_of(*own) : "";
}

}  // namespace

std::string build_of(const Module& module) {
  if (!module.build_id.empty() || !module.stamp) return module.build_id;
  return fmt::format("{} {}", module.stamp->size, module.stamp->modified);
}

std::string simulated_model(const Report& report) {
  const std::string& model = report.method.simulation.model;
  return model.empty() && report.method.is_simulated() ? "callgrind" : model;
}

std::string simulated_caches(const Report& report) {
  if (!report.method.simulation.model.empty()) return report.method.simulation.caches;
  const auto is_of_a_cache = [](const std::string& event) {
    return event.starts_with("PAPI_L1_") || event.starts_with("PAPI_L2_") ||
           event.starts_with("PAPI_L3_");
  };
  if (!report.method.is_simulated() || std::ranges::none_of(report.events(), is_of_a_cache))
    return "";
  // The first release simulated level 1, and the one other that its events were of.
  const bool has_third = std::ranges::any_of(
      report.events(), [](const std::string& event) { return event.starts_with("PAPI_L3_"); });
  std::vector<std::string> caches;
  for (const unsigned level : {1U, has_third ? 3U : 2U}) {
    if (const Cache* cache = report.execution.machine.data_cache(level))
      caches.push_back(cache_shape_text(cache->size_kb * 1024, cache->ways));
  }
  return join(caches, ",");
}

std::string likeness(const Report& report) {
  std::vector<std::string> events = report.events();
  if (const Profile* profile = report.profile()) {
    for (size_t i = 0; i < events.size(); ++i) {
      events[i] +=
          fmt::format("@{} {}", profile->columns[i].period, profile->callgraph == Callgraph::kNone);
      if (profile->records_data) events[i] += " data";
      if (profile->records_states) events[i] += " states";
    }
  } else {
    std::ranges::sort(events);
  }
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", report.data.index(), join(events, "\n"),
                     name_of(report.method.engine), report.method.domain, simulated_caches(report),
                     simulated_model(report));
}

ReportOrder order_of(const Execution& run) {
  return {run.rank, run.run, run.hostname, run.pid, run.thread, run.date};
}

class Merger::Sum {
 public:
  void add(Report report) {
    add_execution(report);
    add_caveats(report);
    metrics_.insert(report.method.metrics.begin(), report.method.metrics.end());
    if (!report.annotation.empty()) annotations_.insert(report.annotation);
    if (report.profile() != nullptr) samples_.take(*report.profile());
    calls_.take(report.calls);
    append(regions_, std::exchange(report.regions, {}));

    Report& sum = merged_.report;
    if (merged_.reports++ == 0) {
      sum = std::move(report);
      return;
    }
    // The first in order lends the sum its descriptions.
    if (order_of(report.execution) < order_of(sum.execution)) std::swap(report, sum);
    std::visit([&](const auto& data) { add_totals(data); }, report.data);
  }

  Merged finish() {
    Report& sum = merged_.report;
    sum.annotation = join(as_list(annotations_), "; ");
    describe_whole(sum.execution);
    // The first report's lists keep their order, and what others add is sorted.
    for (const Metric& metric : metrics_) add_once(sum.method.metrics, metric);
    for (Caveat caveat : std::exchange(sum.caveats, {})) {
      caveat.amount = 0;
      sum.caveats.add(std::move(caveat));
    }
    std::vector<Caveat> sorted(caveats_.begin(), caveats_.end());
    std::sort(sorted.begin(), sorted.end());
    for (Caveat& caveat : sorted) sum.caveats.add(std::move(caveat));
    // A report that came alone has its threads still, where caveats_of() finds this.
    if (merged_.reports > 1) sum.caveats.add(coarsened_threads_);

    if (sum.profile() != nullptr) samples_.move_into(*sum.profile());
    calls_.move_into(sum.calls);
    sum.regions = std::move(regions_);
    std::ranges::stable_sort(sum.regions, {}, [](const ThreadRegions& thread) {
      return std::pair(thread.pid, thread.thread);
    });
    return std::move(merged_);
  }

 private:
  void add_caveats(const Report& report) {
    caveats_.add(report.caveats);
    if (report.profile() == nullptr || report.profile()->threads.empty()) return;
    for (const Caveat& caveat : caveats_of(report).of_kind(CaveatKind::kCoarsenedThreads)) {
      coarsened_threads_.add(caveat);
    }
  }

  void add_execution(const Report& report) {
    const Execution& execution = report.execution;
    launches_.add(execution);
    merged_.commands.insert(execution.command);
    merged_.hosts.insert(execution.hostname);
    if (execution.rank) merged_.ranks.insert(*execution.rank);
    if (!execution.command_line.empty()) merged_.command_lines.insert(execution.command_line);
    if (std::string build = build_of_program(report); !build.empty()) {
      merged_.programs.emplace(execution.executable, std::move(build));
    }
    if (execution.incomplete) gaps_.insert(*execution.incomplete);
    if (execution.part) part_ = execution.part->with(part_.value_or(*execution.part));
    signal_ = std::max(signal_, execution.signal);
    exit_status_ = std::max(exit_status_, execution.exit_status);
    if (!execution.cpu_seconds) cpu_.reset();
    if (!cpu_) return;
    cpu_ = {rounded_sum(cpu_->user, execution.cpu_seconds->user),
            rounded_sum(cpu_->system, execution.cpu_seconds->system)};
  }

  void describe_whole(Execution& execution) {
    execution.cpu_seconds = cpu_;
    execution.part = part_;
    execution.signal = signal_;
    execution.exit_status = exit_status_;
    execution.wall_seconds = 0;
    const Launches::Grouping grouping = launches_.group();
    for (const std::string& text : grouping.notes) caveats_.add(note(text));
    // The reports of one run overlap in time; runs follow each other.
    for (const Launches::Launch& run : grouping.launches) {
      merged_.runs.insert(run.name);
      if (!run.wall_seconds) execution.wall_seconds.reset();
      if (execution.wall_seconds) *execution.wall_seconds += *run.wall_seconds;
      const std::string missing = missing_among(run.ranks, run.size);
      if (!missing.empty())
        gaps_.insert(fmt::format("of {} ranks, these are missing: {}.", run.size, missing));
    }
    if (!gaps_.empty()) execution.incomplete = join(as_list(gaps_), " Also, ");
  }

  void add_totals(const Profile& more) {
    for (size_t i = 0; i < more.columns.size(); ++i) {
      Column& column = merged_.report.profile()->columns[i];
      column.event.precision = std::min(column.event.precision, more.columns[i].event.precision);
      if (!more.columns[i].total) column.total.reset();
      if (column.total) *column.total += *more.columns[i].total;
      column.origin = std::max(column.origin, more.columns[i].origin);
    }
  }

  void add_totals(const Counts& more) {
    Counts& counts = *merged_.report.counts();
    counts.multiplexed = counts.multiplexed || more.multiplexed;
    const auto name_of = [](const EventCount& entry) { return entry.event.name; };
    for (const EventCount& entry : more.events) {
      std::ranges::find(counts.events, entry.event.name, name_of)->count += entry.count;
    }
  }

  Merged merged_;
  std::set<std::string> gaps_, annotations_;
  std::optional<int> signal_, exit_status_;
  std::optional<TimeSpan> part_;
  Launches launches_;
  Caveats caveats_, coarsened_threads_;
  std::set<Metric> metrics_;
  std::optional<CpuTime> cpu_ = CpuTime{};
  ProfileSum samples_, calls_;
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

std::vector<Merged> Merger::finish() {
  std::vector<Merged> all;
  all.reserve(sums_.size());
  for (const auto& [likeness, sum] : std::exchange(sums_, {})) all.push_back(sum->finish());
  return all;
}

}  // namespace pskit::psprocess
