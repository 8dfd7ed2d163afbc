#include "psprocess/views/value_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "psprocess/analysis/numbers.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {
namespace {

// Of one unit; 0 unless it is a time.
double nanoseconds_in(const TableColumn& column) {
  Event event;
  event.set_unit(column.unit);
  return column.is_metric ? 0 : static_cast<double>(event.nanoseconds_per_unit());
}

std::string value_text(const TableColumn& column, Samples samples) {
  const Value value = column.value_of(samples);
  if (const auto real = as_real(value); real && nanoseconds_in(column) > 0)
    return duration_text(*real * nanoseconds_in(column));
  if (const auto* exact = std::get_if<uint64_t>(&value)) return with_commas(*exact);
  if (const auto* real = std::get_if<double>(&value)) return number_text(*real, column.is_metric);
  return column.is_metric ? "" : "unavailable";
}

std::string origin_text(const TableColumn& column) {
  std::string text(name_of(column.origin));
  if (!column.unit.empty() && nanoseconds_in(column) == 0) text += ", " + printable(column.unit);
  if (column.mean_of_runs > 0) text += fmt::format(", mean of {}", column.mean_of_runs);
  return text;
}

}  // namespace

ValueColumns::ValueColumns(const std::vector<TableColumn>& columns, Samples totals)
    : columns_(columns), totals_(totals) {
  constexpr size_t kMetricWidth = 11;
  constexpr size_t kShareWidth = 8;
  constexpr size_t kTimeWidth = 7;
  for (const TableColumn& column : columns) {
    const std::string name = printable(column.name);
    const size_t widest_value = column.is_metric
                                    ? kMetricWidth
                                    : std::max(value_text(column, totals).size(),
                                               nanoseconds_in(column) > 0 ? kTimeWidth : 0) +
                                          kShareWidth;
    widths_.push_back(std::max({widest_value, name.size(), origin_text(column).size()}));
    names_ += fmt::format("{:>{}}  ", name, widths_.back());
    origins_ += fmt::format("{:>{}}  ", origin_text(column), widths_.back());
  }
}

std::string ValueColumns::cells(Samples samples) const {
  std::string text;
  for (size_t i = 0; i < columns_.size(); ++i) {
    std::string cell = value_text(columns_[i], samples);
    if (!columns_[i].is_metric && totals_[i] != kNotMeasured && samples[i] != kNotMeasured) {
      cell += fmt::format(" {:>6.2f}%", percent(samples[i], totals_[i]));
    }
    text += fmt::format("{:>{}}  ", cell, widths_[i]);
  }
  return text;
}

}  // namespace pskit::psprocess
