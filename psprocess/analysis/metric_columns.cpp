#include "psprocess/analysis/metric_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/lists.hpp"

namespace pskit::psprocess {
namespace {

// An input that differs from row to row: a column's value, times a factor.
struct RowInput {
  size_t column = 0;
  double factor = 1;
};

// `row_inputs` are the first of the inputs, and `values` hold the rest.
TableColumn metric_column(const BoundMetric& bound, const std::vector<TableColumn>& events,
                          const std::vector<RowInput>& row_inputs, std::vector<double> values) {
  TableColumn column{bound.metric.name, bound.metric.description, true};
  std::vector<size_t> used = bound.inputs;
  std::erase_if(used, [&](size_t input) { return input >= row_inputs.size(); });
  for (const size_t input : used) {
    column.origin = std::max(column.origin, events[row_inputs[input].column].origin);
  }
  column.value_of = [=, &bound](Samples samples) mutable -> Value {
    for (const size_t input : used) {
      const auto [index, factor] = row_inputs[input];
      const auto value = as_real(events[index].value_of(samples));
      // With a period of 1, every event is counted, and chance has no part.
      const bool is_thin = events[index].period > 1 && samples[index] < kFewestSamplesForMetric;
      if (!value || is_thin) return {};
      values[input] = *value * factor;
    }
    const std::optional<double> result = evaluate(bound, values).value;
    return result ? Value(*result) : Value();
  };
  return column;
}

}  // namespace

void add_metric_columns(Table& table, const std::vector<size_t>& workloads, const Report& report,
                        const std::vector<Metric>& own, const MetricLibrary& library) {
  const std::vector<TableColumn> events = table.columns;
  MetricInputs inputs;
  std::vector<RowInput> row_inputs;
  for (size_t i = 0; i < events.size(); ++i) {
    inputs.add(events[i].name, 0);
    row_inputs.push_back({i});
  }
  for (size_t i = 0; i < events.size(); ++i) {
    if (const auto seconds = library.cpu_seconds_per_unit(events[i].name)) {
      inputs.add("cpusecs", 0);
      row_inputs.push_back({i, *seconds});
    }
  }
  inputs.add_machine(report);

  for (const BoundMetric& bound : library.bind(inputs.names, own)) {
    if (!bound.missing.empty()) {
      table.notes.push_back(fmt::format("The metric {} has no column, since the rows have no {}.",
                                        bound.metric.name, bound.missing));
      continue;
    }
    std::vector<size_t> own_workloads;
    for (const size_t input : bound.inputs) {
      if (input < row_inputs.size()) add_once(own_workloads, workloads[row_inputs[input].column]);
    }
    const bool names_an_event =
        std::ranges::any_of(bound.inputs, [&](size_t input) { return input < events.size(); });
    if (names_an_event && own_workloads.size() == 1) {
      table.columns.push_back(metric_column(bound, events, row_inputs, inputs.values));
    }
  }
  const auto is_sampled = [](const TableColumn& column) { return column.period > 1; };
  if (table.columns.size() > events.size() && std::ranges::any_of(events, is_sampled)) {
    table.notes.push_back(
        fmt::format("A metric is left blank where one of its events has fewer than {} samples.",
                    kFewestSamplesForMetric));
  }
}

}  // namespace pskit::psprocess
