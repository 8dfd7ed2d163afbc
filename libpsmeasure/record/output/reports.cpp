#include "libpsmeasure/record/output/reports.hpp"

#include <algorithm>

#include "common/lists.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"

namespace pskit {
namespace {

Counts counts_of(std::vector<EventCount> measured, const Config& config, const Plan& plan) {
  Counts counts;
  for (const PlannedEvent& planned : plan.events) {
    const auto entry = std::ranges::find(measured, planned.route.event, &EventCount::event);
    if (entry == measured.end()) continue;
    if (planned.engine != plan.engine) entry->engine = name_of(planned.engine);
    counts.multiplexed = counts.multiplexed || entry->count.is_estimate();
    counts.events.push_back(*entry);
  }
  for (const MetricRequest& request : config.metrics) counts.metrics.push_back(request.metric);
  return counts;
}

Profile profile_of(const PlannedEvent& planned, const SampledEvent& sampled,
                   const ModuleTable& modules, std::vector<std::string>& notes) {
  return {sampled.book.describe(modules, notes),
          planned.route.event,
          planned.threshold,
          sampled.lost,
          sampled.throttled,
          sampled.total,
          std::string(name_of(planned.callgraph))};
}

}  // namespace

Method planned_method(const Config& config, const Plan& plan) {
  return {config.event_class,
          config.event_class == "PAPI" ? papi::version() : "",
          std::string(name_of(plan.engine)),
          std::string(name_of(plan.domain)),
          base_name(config.path),
          plan.substitutions,
          plan.unavailable,
          plan.notes,
          hash_of(config)};
}

std::vector<Report> reports_of(Results results, Report blank, const Config& config,
                               const Plan& plan) {
  if (results.incomplete) blank.execution.incomplete = results.incomplete;
  if (blank.method.is_simulated()) {
    blank.execution.wall_seconds.reset();
    blank.execution.cpu_seconds.reset();
  }
  std::vector<Profile> profiles;
  profiles.reserve(results.sampled.size());
  for (size_t i = 0; i < results.sampled.size(); ++i) {
    profiles.push_back(
        profile_of(plan.events[i], results.sampled[i], *results.modules, blank.method.notes));
  }
  append(blank.method.unavailable, std::move(results.unavailable));
  append(blank.method.notes, std::move(results.notes));
  std::vector<Report> reports;
  if (plan.mode == Mode::kCount) {
    reports.emplace_back(blank).data = counts_of(std::move(results.counts), config, plan);
  }
  for (Profile& profile : profiles) reports.emplace_back(blank).data = std::move(profile);
  return reports;
}

}  // namespace pskit
