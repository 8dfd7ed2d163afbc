#include "psprocess/analysis/spread.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "psprocess/analysis/regions.hpp"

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
  if (const auto* counts = std::get_if<Counts>(&whole.data))
    std::get<Counts>(report.data).metrics = counts->metrics;
  report.regions = {thread};
  return report;
}

}  // namespace

std::string_view name_of(Unit unit) {
  return unit == Unit::kRank ? "rank" : unit == Unit::kProcess ? "process" : "thread";
}

void SpreadBuilder::add(Report report) {
  const Execution& execution = report.execution;
  // Regions are kept by thread even in the report of a whole run, whose own numbers are no one
  // thread's.
  const bool holds_others =
      unit_ != Unit::kRank && std::ranges::any_of(report.regions, [&](const ThreadRegions& own) {
        return own.pid != execution.pid ||
               (unit_ == Unit::kThread && own.thread != execution.thread);
      });
  if (!holds_others) {
    Observation& member = member_of(execution);
    member.add(std::move(report), quantities_);
    return;
  }
  for (const ThreadRegions& thread : report.regions) {
    Report own = report_of_thread(report, thread);
    Observation& member = member_of(own.execution);
    member.add(std::move(own), quantities_);
  }
}

Observation& SpreadBuilder::member_of(const Execution& execution) {
  if (unit_ == Unit::kRank) {
    if (!execution.rank) {
      fail(
          "the report of pid {} on {} has no rank; run psrun under an MPI launcher, or use --by "
          "process",
          execution.pid, execution.hostname);
    }
    Member& member = members_[{*execution.rank, "", 0, 0}];
    member.name = std::to_string(*execution.rank);
    return member.observation;
  }
  const bool by_thread = unit_ == Unit::kThread;
  Member& member = members_[{execution.rank.value_or(0), execution.hostname, execution.pid,
                             by_thread ? execution.thread : 0}];
  member.name = fmt::format("{}:{}{}", execution.hostname, execution.pid,
                            by_thread ? fmt::format(".{}", execution.thread) : "");
  return member.observation;
}

Spread SpreadBuilder::finish(const MetricLibrary& metrics) const {
  Spread spread{unit_, {}, {}};
  std::map<Quantity, SpreadRow> rows;
  for (const auto& [key, member] : members_) {
    for (const auto& [quantity, value] : member.observation.values(quantities_, metrics)) {
      note_value(rows[quantity], spread.members.size(), value);
    }
    spread.members.push_back(member.name);
  }
  for (auto& [quantity, row] : rows) {
    row.quantity = quantity;
    if (quantity.scope == Quantity::Scope::kFunction && row.members < members_.size()) {
      row.members = members_.size();
      row.min = 0;
    }
    row.mean /= static_cast<double>(row.members);
    spread.rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(spread.rows, {}, [](const SpreadRow& row) {
    const bool is_function = row.quantity.scope == Quantity::Scope::kFunction;
    return std::tuple(row.quantity.scope, is_function && row.quantity.name == kCallsEvent,
                      is_function ? -row.mean : 0);
  });

  std::map<Quantity::Scope, size_t> kept;
  std::vector<SpreadRow*> detailed;
  for (SpreadRow& row : spread.rows) {
    if (kept[row.quantity.scope]++ < kRowsWithValues) detailed.push_back(&row);
  }
  for (const auto& [key, member] : members_) {
    const Values values = member.observation.values(quantities_, metrics);
    for (SpreadRow* row : detailed) {
      const auto found = values.find(row->quantity);
      row->values.push_back(found != values.end()                               ? found->second
                            : row->quantity.scope == Quantity::Scope::kFunction ? 0
                                                                                : NAN);
    }
  }
  return spread;
}

}  // namespace pskit::psprocess
