#include "psprocess/analysis/observation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"

namespace pskit::psprocess {
namespace {

using Scope = Quantity::Scope;

void add_counts(const Report& report, Scope scope, const std::string& place,
                const MetricLibrary& metrics, Values& values) {
  for (const EventCount& entry : std::get<Counts>(report.data).events) {
    values.emplace(Quantity{scope, place, false, entry.event.name}, entry.count.value);
  }
  for (const MetricValue& entry : metrics.evaluate(report)) {
    if (entry.value) values.emplace(Quantity{scope, place, true, entry.metric.name}, *entry.value);
  }
}

}  // namespace

std::string_view name_of(Scope scope) {
  return scope == Scope::kRun ? "run" : scope == Scope::kRegion ? "region" : "function";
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

void Observation::add(Report report, QuantityTable& table) {
  std::map<uint32_t, double> costs(costs_.begin(), costs_.end());
  const auto book = [&](Scope scope, const std::string& place, const std::string& event,
                        double cost) {
    costs[table.id_of({scope, place, false, event})] += cost;
  };
  if (auto* profile = std::get_if<Profile>(&report.data)) {
    const std::string& event = profile->event.name;
    const auto cost_of = [&](uint64_t samples) {
      return static_cast<double>(samples) * static_cast<double>(profile->threshold);
    };
    book(Scope::kRun, "", event,
         profile->total ? static_cast<double>(profile->total->value)
                        : cost_of(profile->total_samples()));
    for (const SourceLine& line : profile->source.value().lines) {
      const bool is_unknown = line.function == kUnknownName;
      book(Scope::kFunction, is_unknown ? "?? in " + base_name(line.module) : line.function, event,
           cost_of(line.samples));
    }
    if (!report.regions.empty()) {
      for (const RegionSamples& region : samples_by_region(*profile)) {
        if (!region.path.empty())
          book(Scope::kRegion, region.path, event, cost_of(region.inclusive));
      }
    }
    static_cast<CodeSamples&>(*profile) = {};
  }
  for (const CalledFunction& function : call_counts(std::exchange(report.calls, {}))) {
    book(Scope::kFunction, function.function, kCallsEvent, static_cast<double>(function.calls));
  }
  costs_.assign(costs.begin(), costs.end());
  totals_.add(std::move(report));
}

Values Observation::values(const QuantityTable& table, const MetricLibrary& metrics) const {
  Values values;
  for (const auto& [id, cost] : costs_) values.emplace(table.at(id), cost);
  for (Merged& sum : sums()) {
    Report& report = sum.report;
    // A profile has times, from which some metrics follow.
    if (!std::holds_alternative<Counts>(report.data)) report.data = Counts{};
    add_counts(report, Scope::kRun, "", metrics, values);
    for (const auto& [region, threads] : sum_regions(report.regions)) {
      const std::string path = region_path(region.path);
      values.emplace(Quantity{Scope::kRegion, path, false, kCallsEvent}, region.calls);
      add_counts(report_of_region(report, region, false), Scope::kRegion, path, metrics, values);
    }
  }
  return values;
}

}  // namespace pskit::psprocess
