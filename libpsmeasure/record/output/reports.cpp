#include "libpsmeasure/record/output/reports.hpp"

#include <algorithm>

#include "libpsmeasure/plan/events/papi_library.hpp"

namespace pskit {
namespace {

Counts counts_of(std::vector<EventCount> measured, const Plan& plan) {
  Counts counts;
  for (const PlannedEvent& planned : plan.events) {
    const auto entry = std::ranges::find(measured, planned.route.event, &EventCount::event);
    if (entry == measured.end()) continue;
    if (planned.engine != plan.engine) entry->engine = planned.engine;
    counts.multiplexed = counts.multiplexed || entry->count.is_estimate();
    counts.events.push_back(*entry);
  }
  return counts;
}

void place_unavailable_events(const Plan& plan, Caveats& caveats) {
  std::vector<std::string> names = plan.requested;
  const std::vector<Caveat> missing = caveats.of_kind(CaveatKind::kUnavailable);
  for (const PlannedEvent& event : plan.events) {
    std::ranges::replace(names, event.requested, event.route.event.name);
  }
  caveats.remove(CaveatKind::kUnavailable);
  for (Caveat caveat : missing) {
    const auto name = std::ranges::find(names, caveat.event);
    if (name != names.end()) caveat.place = static_cast<size_t>(name - names.begin()) + 1;
    caveats.add(std::move(caveat));
  }
}

Profile profile_of(Results& results, Report& report) {
  Profile profile = link_profile(results.samples, *results.modules, report.caveats);
  for (size_t i = 0; i < profile.columns.size(); ++i) {
    Column& column = profile.columns[i];
    const SampledEvent& sampled = results.sampled[i];
    column.total = sampled.total;
    column.origin = report.method.origin_of(sampled.total);
    report.caveats.add_amount(CaveatKind::kLost, column.event.name, sampled.lost);
    report.caveats.add_amount(CaveatKind::kThrottled, column.event.name, sampled.throttled);
  }
  return profile;
}

}  // namespace

Report blank_report(const Config& config, const Plan& plan) {
  Report report;
  report.method = {config.event_class,
                   config.event_class == "PAPI" ? papi::version() : "",
                   plan.engine,
                   std::string(name_of(plan.domain)),
                   base_name(config.path),
                   hash_of(config),
                   config.given_threshold};
  for (const MetricRequest& request : config.metrics)
    report.method.metrics.push_back(request.metric);
  report.method.simulation.model = plan.simulator.model;
  if (const CacheGeometry& caches = plan.simulated_caches; !caches.data.empty()) {
    report.method.simulation.caches = describe(caches);
    report.method.simulation.line_bytes = caches.line_bytes;
  }
  report.caveats = plan.caveats;
  return report;
}

Report report_of(Results results, Report blank, const Plan& plan) {
  Report report = std::move(blank);
  if (results.incomplete) report.execution.incomplete = results.incomplete;
  if (report.method.is_simulated()) {
    report.execution.wall_seconds.reset();
    report.execution.cpu_seconds.reset();
  }
  if (plan.mode == Mode::kCount) {
    report.data = counts_of(std::move(results.counts), plan);
  } else {
    report.data = profile_of(results, report);
    for (size_t i = 0; i < results.sampled.size(); ++i) {
      explain_unsampled(report, i, results.sampled[i].last_periods);
    }
  }
  report.caveats.add(results.caveats);
  if (plan.mode == Mode::kCount) place_unavailable_events(plan, report.caveats);
  return report;
}

}  // namespace pskit
