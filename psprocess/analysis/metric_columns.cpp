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

// A metric's value for any row of a table.
class RowMetric {
 public:
  // `row_inputs` are the first of the inputs, and `values` hold the rest.
  RowMetric(const BoundMetric& bound, const std::vector<TableColumn>& events,
            const std::vector<RowInput>& row_inputs, std::vector<double> values)
      : bound_(&bound),
        events_(events),
        row_inputs_(row_inputs),
        used_(bound.inputs),
        values_(std::move(values)) {
    std::erase_if(used_, [&](size_t input) { return input >= row_inputs.size(); });
  }

  MetricValue of(Samples samples) {
    for (const size_t input : used_) {
      const auto [index, factor] = row_inputs_[input];
      const auto value = as_real(events_[index].value_of(samples));
      // With a period of 1, every event is counted, and chance has no part.
      const bool is_thin = events_[index].period > 1 && samples[index] < kFewestSamplesForMetric;
      if (!value || is_thin) return {};
      values_[input] = *value * factor;
    }
    return evaluate(*bound_, values_);
  }

  TableColumn column() const {
    TableColumn column{bound_->metric.name, bound_->metric.description, true};
    for (const size_t input : used_)
      column.origin = std::max(column.origin, events_[row_inputs_[input].column].origin);
    column.value_of = [metric = *this](Samples samples) mutable -> Value {
      const std::optional<double> result = metric.of(samples).value;
      return result ? Value(*result) : Value();
    };
    return column;
  }

 private:
  const BoundMetric* bound_;
  std::vector<TableColumn> events_;
  std::vector<RowInput> row_inputs_;
  std::vector<size_t> used_;
  std::vector<double> values_;
};

void add_column(RowMetric metric, Table& table) {
  table.columns.push_back(metric.column());
  MetricValue value = metric.of(table.totals);
  for (auto row = table.rows.begin(); row != table.rows.end() && !value.is_withheld; ++row)
    value = metric.of(row->samples);
  if (!value.is_withheld) return;
  table.notes.push_back(fmt::format("The metric {} is left blank in some rows: {}.",
                                    value.metric->name, value.obstacle));
}

}  // namespace

void add_metric_columns(Table& table, const std::vector<size_t>& workloads, const Report& report,
                        const std::vector<Metric>& own, const MetricLibrary& library) {
  const std::vector<TableColumn> events = table.columns;
  MetricInputs inputs;
  std::vector<RowInput> row_inputs;
  for (size_t i = 0; i < events.size(); ++i) {
    inputs.add(events[i].name, 0, false, events[i].definition);
    row_inputs.push_back({i});
  }
  for (size_t i = 0; i < events.size(); ++i) {
    if (const auto units = library.units_per_cpu_second(events[i].name)) {
      inputs.add("cpusecs", 0);
      row_inputs.push_back({i, 1 / *units});
    }
  }
  inputs.add_machine(report);

  for (const BoundMetric& bound : library.bind(inputs, own)) {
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
    if (!names_an_event || own_workloads.size() != 1) continue;
    if (bound.mismatch.empty()) {
      add_column({bound, events, row_inputs, inputs.values}, table);
    } else {
      table.notes.push_back(
          fmt::format("The metric {} has no column, since {}.", bound.metric.name, bound.mismatch));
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
