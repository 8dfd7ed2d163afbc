#include "psprocess/analysis/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"

namespace pskit::psprocess {
namespace {

using Scope = Quantity::Scope;

void add_metrics(const std::vector<MetricValue>& metrics, Scope scope, const std::string& place,
                 Values& values, Withheld* withheld) {
  for (const MetricValue& entry : metrics) {
    const Quantity quantity{scope, place, true, entry.metric->name};
    if (entry.value) values.emplace(quantity, *entry.value);
    if (entry.is_withheld && withheld != nullptr) withheld->emplace(quantity, entry.obstacle);
  }
}

}  // namespace

std::string_view name_of(Scope scope) {
  return std::array{"run", "region", "function", "data", "category"}.at(static_cast<size_t>(scope));
}

std::string describe(const Quantity& quantity) {
  if (quantity.scope == Scope::kRun) return quantity.name;
  return fmt::format("{} in {} {}", quantity.name, name_of(quantity.scope), quantity.place);
}

uint32_t QuantityTable::id_of(const Quantity& quantity) {
  const auto [entry, is_new] = ids_.try_emplace(quantity, static_cast<uint32_t>(ids_.size()));
  if (is_new) quantities_.push_back(&entry->first);
  return entry->second;
}

void Observation::add(Report report) {
  if (const Profile* profile = report.profile()) {
    const Table table =
        aggregate(*profile, {Key::kFunction, Key::kRegion, Key::kData, Key::kCategory});
    const Column& column = profile->columns.front();
    book(Scope::kRun, "", column.event.name,
         column.total ? static_cast<double>(column.total->value)
                      : cost_of(table.totals.front(), column));
    book_places(table.rows, report);
  }
  // Each event's report holds the same calls, so they count from one event alone.
  if (report.has_calls() && kind_with_calls_.empty()) kind_with_calls_ = likeness(report);
  if (report.has_calls() && kind_with_calls_ == likeness(report)) {
    for (const CalledFunction& function : call_counts(report.calls)) {
      book(Scope::kFunction, function.function, kCallsEvent, static_cast<double>(function.calls));
    }
  }
  compact();
  add_totals(std::move(report));
}

void Observation::add_samples(const std::vector<Row>& rows, const Report& report) {
  const Column& column = report.profile()->columns.front();
  uint64_t samples = 0;
  for (const Row& row : rows) samples += row.samples[0];
  book(Scope::kRun, "", column.event.name, cost_of(samples, column));
  book_places(rows, report);
  compact();
}

void Observation::add_totals(Report report) {
  if (Profile* profile = report.profile()) {
    const uint64_t samples = profile->total_samples(0);
    *profile = without_samples(*profile);
    const LocationId anywhere = profile->location_at(profile->add_module({kUnknownModule}), 0);
    profile->add({profile->push(0, anywhere)}, 0, samples);
  }
  report.calls = empty_call_counts();
  totals_.add(std::move(report));
}

void Observation::book(Scope scope, std::string place, const std::string& event, double cost) {
  costs_.emplace_back(quantities_.id_of({scope, std::move(place), false, event}), cost);
}

void Observation::book_places(std::span<const Row> rows, const Report& report) {
  const Column& column = report.profile()->columns.front();
  for (const Row& row : rows) {
    book(Scope::kFunction, function_or_module(row), column.event.name,
         cost_of(row.samples[0], column));
    if (row.labels->category != Category::kNotSorted)
      book(Scope::kCategory, std::string(name_of(row.labels->category)), column.event.name,
           cost_of(row.samples[0], column));
    if (report.profile()->records_data)
      book(Scope::kData, std::string(row.labels->data), column.event.name,
           cost_of(row.samples[0], column));
  }
  if (report.regions.empty()) return;
  for (const RegionSamples& region : samples_by_region(rows)) {
    if (region.path.empty()) continue;
    book(Scope::kRegion, region.path, column.event.name, cost_of(region.inclusive, column));
  }
}

void Observation::compact() {
  std::map<uint32_t, double> sums;
  for (const auto& [id, cost] : costs_) sums[id] += cost;
  costs_ = {sums.begin(), sums.end()};
}

const std::vector<Merged>& Observation::sums() {
  if (sums_.empty()) sums_ = totals_.finish();
  return sums_;
}

Values Observation::values(const MetricLibrary& metrics, Withheld* withheld) {
  Values values;
  for (const auto& [id, cost] : costs_) values.emplace(quantities_.at(id), cost);
  for (const Merged& sum : sums()) {
    const Report& report = sum.report;
    if (const Counts* counts = report.counts()) {
      for (const auto& [event, count, engine] : counts->events) {
        values.emplace(Quantity{Scope::kRun, "", false, event.name}, count.value);
      }
    }
    // A profile has times, from which some metrics follow.
    add_metrics(metrics.evaluate(report), Scope::kRun, "", values, withheld);
    for (const RegionSum& own : sum_regions(report, metrics)) {
      const std::string path = region_path(own.region.path);
      values.emplace(Quantity{Scope::kRegion, path, false, kCallsEvent}, own.region.calls);
      for (const RegionCount& count : own.region.counts) {
        values.emplace(Quantity{Scope::kRegion, path, false, count.event}, count.inclusive.value);
      }
      add_metrics(own.metrics, Scope::kRegion, path, values, withheld);
    }
  }
  return values;
}

}  // namespace pskit::psprocess
