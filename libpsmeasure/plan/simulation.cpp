#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/plan/requested_event.hpp"

namespace pskit {
namespace {

std::optional<std::string> why_not_simulated(const RequestedEvent& event,
                                             const Simulator& simulator, unsigned last_level) {
  const SimulatedForm& form = event.resolution.simulated;
  if (form.sum.empty()) {
    return event.resolution.needs_counter ? simulator.name + " cannot simulate it"
                                          : "a simulated run measures nothing real";
  }
  if (form.cache_level != 0 && !simulator.caches.contains(form.cache_level)) {
    return fmt::format("this CPU reports no level {} cache to simulate", form.cache_level);
  }
  if (form.cache_level != 0 && last_level != 0 && form.cache_level != last_level) {
    return fmt::format(
        "{} models two cache levels, here 1 and {}; ask for level {} in a run of its own",
        simulator.name, last_level, form.cache_level);
  }
  return std::nullopt;
}

void add_notes(const Simulator& simulator, Plan& plan, unsigned last_level) {
  if (uses_any_counter(plan.events, simulator.cache_miss_counters)) {
    plan.caveats.add(note(
        fmt::format("The simulated caches have no prefetcher, and all threads share them: level 1 "
                    "data {}; level {} {}.",
                    describe(plan.simulated_caches.data), last_level,
                    describe(plan.simulated_caches.last_level))));
    for (const std::string& text : plan.simulated_caches.adjustments) plan.caveats.add(note(text));
  }
  if (uses_any_counter(plan.events, simulator.misprediction_counters)) {
    plan.caveats.add(note("The simulated branch predictor is far simpler than a real one."));
  }
}

}  // namespace

void plan_simulation(const std::vector<RequestedEvent>& requested, const Simulator& simulator,
                     Plan& plan) {
  plan.engine = EngineKind::kSimulated;
  plan.simulator = simulator.name;
  plan.events.clear();
  unsigned last_level = 0;
  for (const RequestedEvent& event : requested) {
    if (const auto reason = why_not_simulated(event, simulator, last_level)) {
      plan.caveats.add(unavailable(event.name(), *reason));
      continue;
    }
    const SimulatedForm& form = event.resolution.simulated;
    last_level = std::max(last_level, form.cache_level);
    Route route{
        .event = event.resolution.event, .terms = parse_sum(form.sum), .source = simulator.tool};
    route.event.definition = "simulated " + form.sum;
    route.event.derived = route.terms.size() > 1;
    plan.events.push_back({event.name(), route, EngineKind::kSimulated, 1});
    if (!form.caveat.empty())
      plan.caveats.add(note(fmt::format("{}: {}", event.name(), form.caveat)));
  }
  if (last_level == 0) last_level = simulator.caches.begin()->first;
  plan.simulated_caches = simulator.caches.at(last_level);
  add_notes(simulator, plan, last_level);
}

}  // namespace pskit
