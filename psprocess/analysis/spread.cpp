#include "psprocess/analysis/spread.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "psprocess/analysis/aggregate.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kRowsWithValues = 50;

void note_value(SpreadRow& row, size_t member, double value) {
  if (row.members == 0 || value > row.max) {
    row.max = value;
    row.highest = member;
  }
  row.min = row.members == 0 ? value : std::min(row.min, value);
  row.mean += value;  // a sum, until all are in
  ++row.members;
}

// The regions of one thread, as a report that holds nothing else.
Report report_of_thread(const Report& whole, const ThreadRegions& thread) {
  Report report;
  report.execution = whole.execution;
  report.execution.pid = thread.pid;
  report.execution.thread = thread.thread;
  report.execution.wall_seconds.reset();
  report.execution.cpu_seconds.reset();
  report.method = whole.method;
  report.regions = {thread};
  return report;
}

}  // namespace

void SpreadBuilder::add(Report report) {
  const Task whole = task_of(report);
  const auto is_another = [&](int64_t pid, int64_t thread) {
    return unit_ != Key::kRank &&
           (pid != whole.pid || (unit_ == Key::kThread && thread != report.execution.thread));
  };
  // The report of a whole run keeps its regions and samples by thread, and its own totals are no
  // one thread's.
  bool holds_others = std::ranges::any_of(
      report.regions, [&](const ThreadRegions& own) { return is_another(own.pid, own.thread); });
  const Profile* profile = report.profile();
  const bool has_threads = profile != nullptr && !profile->threads.empty();
  for (const auto& [key, thread] : has_threads ? profile->threads : std::map<TaskKey, Thread>()) {
    const int64_t pid = profile->processes.at(thread.process).pid;
    holds_others = holds_others || is_another(pid, thread.number.value_or(0));
  }
  if (!holds_others) return member_of(whole).add(std::move(report));

  for (const ThreadRegions& thread : report.regions) {
    member_of({whole.rank, whole.host, thread.pid, thread.thread})
        .add_totals(report_of_thread(report, thread));
  }
  if (!has_threads) return;
  const Table table = aggregate(
      *profile, {unit_, Key::kFunction, Key::kRegion, Key::kData, Key::kCategory}, {}, whole);
  std::map<const Task*, std::vector<Row>> rows;
  for (const Row& row : table.rows) {
    // Several threads in one would pass for the busiest.
    if (!row.labels->task->is_coarsened) rows[row.labels->task].push_back(row);
  }
  for (const auto& [task, own] : rows) member_of(*task).add_samples(own, report);
}

Observation& SpreadBuilder::member_of(const Task& task) {
  Task member{task.rank};
  if (unit_ != Key::kRank) member = {task.rank, task.host, task.pid};
  if (unit_ == Key::kThread) member.thread = task.thread.value_or(0);
  return members_.try_emplace(member, quantities_).first->second;
}

Spread SpreadBuilder::finish(const MetricLibrary& metrics) {
  Spread spread{unit_, {}, {}};
  std::map<Quantity, SpreadRow> rows;
  for (auto& [member, observation] : members_) {
    Withheld withheld;
    for (const auto& [quantity, value] : observation.values(metrics, &withheld)) {
      note_value(rows[quantity], spread.members.size(), value);
    }
    for (const auto& [metric, reason] : withheld) {
      spread.caveats.add(note(fmt::format("{} is left out for at least one {}, since {}.",
                                          metric.name, name_of(unit_), reason)));
    }
    spread.members.push_back(member.number(unit_));
  }
  for (auto& [quantity, row] : rows) {
    row.quantity = quantity;
    if (quantity.is_share() && row.members < members_.size()) {
      row.members = members_.size();
      row.min = 0;
    }
    row.mean /= static_cast<double>(row.members);
    spread.rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(spread.rows, {}, [](const SpreadRow& row) {
    const bool is_share = row.quantity.is_share();
    return std::tuple(row.quantity.scope, is_share && row.quantity.name == kCallsEvent,
                      is_share ? -row.mean : 0);
  });

  std::map<Quantity::Scope, size_t> kept;
  std::vector<SpreadRow*> detailed;
  for (SpreadRow& row : spread.rows) {
    if (kept[row.quantity.scope]++ < kRowsWithValues) detailed.push_back(&row);
  }
  for (auto& [member, observation] : members_) {
    const Values values = observation.values(metrics);
    for (SpreadRow* row : detailed) {
      const auto found = values.find(row->quantity);
      row->values.push_back(found != values.end()      ? found->second
                            : row->quantity.is_share() ? 0
                                                       : NAN);
    }
  }
  return spread;
}

}  // namespace pskit::psprocess
