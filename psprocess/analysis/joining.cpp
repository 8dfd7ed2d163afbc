#include "psprocess/analysis/joining.hpp"

#include <algorithm>
#include <set>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/metric_columns.hpp"
#include "psprocess/analysis/runs.hpp"

namespace pskit::psprocess {
namespace {

// By file name, since two builds of one program often lie in two folders.
std::map<std::string, std::set<std::string>> builds_of(const Part& part) {
  std::map<std::string, std::set<std::string>> builds;
  for (const auto& [path, build] : part.merged.programs) builds[base_name(path)].insert(build);
  for (const Module& module : part.profile()->modules) {
    if (module.is_file() && !build_of(module).empty()) {
      builds[base_name(module.path)].insert(build_of(module));
    }
  }
  return builds;
}

bool are_of_the_same_runs(const Part& a, const Part& b) {
  return a.merged.runs == b.merged.runs && !a.merged.runs.contains("");
}

std::optional<std::string> why_not_joined(const Part& a, const Part& b, const Keys& keys) {
  if (are_of_the_same_runs(a, b)) return std::nullopt;
  const auto others = builds_of(b);
  for (const auto& [name, builds] : builds_of(a)) {
    const auto other = others.find(name);
    if (other != others.end() && other->second != builds) {
      return fmt::format("their builds of {} differ; measure both with one build", name);
    }
  }
  const auto is_in_both = [&](const auto& program) {
    return std::ranges::any_of(b.merged.programs,
                               [&](const auto& other) { return other.second == program.second; });
  };
  if (a.merged.programs.empty() || b.merged.programs.empty()) {
    return "a report does not say which build ran; give those that psrun wrote, or measure again";
  }
  if (std::ranges::none_of(a.merged.programs, is_in_both)) return "they are of different programs";
  if (has_key(with_implied(keys), Key::kProcess)) return "each run has processes of its own";
  if (has_key(keys, Key::kRank) && a.merged.ranks != b.merged.ranks) return "their ranks differ";
  return std::nullopt;
}

// Time first, then demand misses, since the rows are in the order of the first column.
std::vector<const Part*> in_order_of_columns(const std::vector<Part>& parts) {
  std::vector<const Part*> order;
  order.reserve(parts.size());
  for (const Part& part : parts) order.push_back(&part);
  std::ranges::stable_sort(order, {}, [](const Part* part) {
    if (part->profile() == nullptr) return std::tuple(true, false, Origin::kMeasured, false);
    return std::tuple(false, part->column().event.nanoseconds_per_unit() == 0,
                      part->column().origin, !part->is_companion());
  });
  return order;
}

void name_copies_alike(Join& join) {
  std::map<std::string, std::string> paths;  // by build ID, in the parts so far
  for (const Part* part : join.parts) {
    for (const Module& module : part->profile()->modules) {
      const auto earlier = paths.find(module.build_id);
      if (earlier != paths.end()) join.module_names.emplace(module.path, earlier->second);
    }
    for (const Module& module : part->profile()->modules) {
      if (!module.is_file() || module.build_id.empty()) continue;
      paths.emplace(module.build_id, module.path);
      join.module_names.emplace(module.path, module.path);
    }
  }
}

// The same column, within a row of more events; with `runs`, as their mean.
TableColumn moved(TableColumn column, size_t first_sample, size_t runs) {
  column.mean_of_runs = runs;
  column.value_of = [first_sample, runs, own = column.value_of](Samples samples) -> Value {
    const Value value = own(samples.subspan(first_sample));
    if (runs <= 1 || !as_real(value)) return value;
    return *as_real(value) / static_cast<double>(runs);
  };
  return column;
}

template <typename TableOf>
Table side_by_side(const Join& join, const TableOf& table_of) {
  const Part& first = *join.parts.front();
  if (join.parts.size() == 1) return table_of(first);
  const bool takes_means = std::ranges::any_of(join.parts, [&](const Part* part) {
    return part->merged.runs.size() != first.merged.runs.size();
  });
  size_t events = 0;
  for (const Part* part : join.parts) events += table_of(*part).columns.size();

  Aggregator sums(table_of(first).keys, events);
  std::vector<TableColumn> columns;
  for (const Part* part : join.parts) {
    const size_t first_column = columns.size();
    for (Row row : table_of(*part).rows) {
      row.module = join.module_name(row.module);
      sums.add(row, first_column);
    }
    for (const TableColumn& column : table_of(*part).columns) {
      columns.push_back(moved(column, first_column, takes_means ? part->merged.runs.size() : 0));
    }
  }
  Table table = std::move(sums).finish(std::move(columns));
  if (takes_means) {
    table.notes.emplace_back(
        "The events have different numbers of runs, so each column is the mean of its own.");
  }
  return table;
}

// Parts with equal workloads did the same work, as far as their reports tell.
auto workload_of(const Part& part) {
  std::set<std::string> arguments;
  for (const std::string& line : part.merged.command_lines) arguments.insert(arguments_in(line));
  return std::pair(arguments, part.merged.ranks);
}

template <typename TableOf>
Table joined_table(const Join& join, const MetricLibrary& metrics, const TableOf& table_of) {
  Table table = side_by_side(join, table_of);
  std::vector<size_t> workloads;  // by column
  std::vector<Metric> own_metrics;
  for (const Part* part : join.parts) {
    const auto first_alike = std::ranges::find_if(join.parts, [&](const Part* other) {
      return are_of_the_same_runs(*part, *other) || workload_of(*part) == workload_of(*other);
    });
    workloads.insert(workloads.end(), table_of(*part).columns.size(),
                     static_cast<size_t>(first_alike - join.parts.begin()));
    for (const Metric& metric : part->report().method.metrics) add_once(own_metrics, metric);
  }
  if (std::ranges::any_of(workloads, [](size_t workload) { return workload != 0; })) {
    table.notes.emplace_back(
        "WARNING: the events are of runs with different arguments or ranks, so no metric combines "
        "them. Measure both with one command.");
  }
  add_metric_columns(table, workloads, join.parts.front()->report(), own_metrics, metrics);
  if (!join.why_apart.empty()) table.notes.push_back(join.why_apart);
  return table;
}

void make_data_tables(Join& join, const MetricLibrary& metrics) {
  Join own{join.parts, join.module_names};
  std::erase_if(own.parts, [](const Part* part) { return !part->data; });
  if (own.parts.empty()) return;
  const auto joined = [&](Table DataTables::*table) {
    return joined_table(own, metrics,
                        [&](const Part& part) -> const Table& { return (*part.data).*table; });
  };
  join.data = {{joined(&DataTables::objects), joined(&DataTables::lines)}, own.parts};
}

void make_tables(Join& join, const MetricLibrary& metrics) {
  if (join.parts.front()->profile() != nullptr) {
    name_copies_alike(join);
    const auto by = [](Key key) {
      return [key](const Part& part) -> const Table& { return part.table(key); };
    };
    join.functions = joined_table(join, metrics, by(Key::kFunction));
    join.lines = joined_table(join, metrics, by(Key::kLine));
    make_data_tables(join, metrics);
  }
  if (!join.parts.front()->split) return;
  join.split = joined_table(join, metrics,
                            [](const Part& part) -> const Table& { return part.split.value(); });
  const auto is_undivided = [](const Row& row) {
    return !row.labels->task->thread && !row.labels->task->is_coarsened;
  };
  if (has_key(join.split->keys, Key::kThread) &&
      std::ranges::any_of(join.split->rows, is_undivided)) {
    join.split->notes.emplace_back(
        "A row of [all threads] is of a report that does not tell threads apart: counts without "
        "`psrun -p`, callgrind's simulation, or an early release's profile.");
  }
}

}  // namespace

std::string_view Join::module_name(std::string_view path) const {
  const auto found = module_names.find(path);
  return found != module_names.end() ? std::string_view(found->second) : path;
}

std::vector<Join> join_parts(const std::vector<Part>& parts, const Keys& keys,
                             const MetricLibrary& metrics) {
  std::vector<Join> joins;
  for (const Part* part : in_order_of_columns(parts)) {
    std::string why_apart;
    const auto admits_it = [&](const Part* member) {
      if (part->profile() == nullptr) return false;
      const auto reason = why_not_joined(*member, *part, keys);
      if (reason) {
        why_apart = fmt::format("{} is not shown beside {}: {}.", part->column().event.name,
                                member->column().event.name, *reason);
      }
      return !reason;
    };
    const auto home = std::ranges::find_if(
        joins, [&](const Join& join) { return std::ranges::all_of(join.parts, admits_it); });
    if (home != joins.end()) {
      home->parts.push_back(part);
    } else {
      joins.push_back({.parts = {part}, .why_apart = why_apart});
    }
  }
  for (Join& join : joins) make_tables(join, metrics);
  return joins;
}

Join alone(const Part& part) {
  return {
      .parts = {&part}, .functions = part.table(Key::kFunction), .lines = part.table(Key::kLine)};
}

}  // namespace pskit::psprocess
