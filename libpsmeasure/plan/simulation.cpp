#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/plan/wanted.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_engine.hpp"

namespace pskit {
namespace {

constexpr unsigned kDefaultLastLevel = 2;

std::optional<std::string> why_not_simulated(const Wanted& event, const Machine& machine,
                                             unsigned last_level) {
  const SimulatedForm& form = event.resolution.simulated;
  if (form.sum.empty()) {
    return event.resolution.needs_counter ? "Valgrind cannot simulate it"
                                          : "a simulated run measures nothing real";
  }
  if (form.cache_level > kDefaultLastLevel && machine.data_cache(form.cache_level) == nullptr) {
    return fmt::format("this CPU reports no level {} cache to simulate", form.cache_level);
  }
  if (form.cache_level != 0 && last_level != 0 && form.cache_level != last_level) {
    return fmt::format(
        "Valgrind models two cache levels, here 1 and {}; ask for level {} in a run of its own",
        last_level, form.cache_level);
  }
  return std::nullopt;
}

void add_notes(Plan& plan, unsigned last_level) {
  if (simulates_any(plan.events, {"I1mr", "D1m", "ILmr", "DLm"})) {
    plan.notes.push_back(
        fmt::format("The simulated caches have no prefetcher, and all threads share them: level 1 "
                    "data {}; level {} {}.",
                    describe(plan.simulated_caches.data), last_level,
                    describe(plan.simulated_caches.last_level)));
    for (const std::string& note : plan.simulated_caches.adjustments) plan.notes.push_back(note);
  }
  if (simulates_any(plan.events, {"Bcm"})) {
    plan.notes.emplace_back("The simulated branch predictor is far simpler than a real one.");
  }
}

}  // namespace

void plan_simulation(const std::vector<Wanted>& wanted, const Machine& machine, Plan& plan) {
  plan.engine = EngineKind::kSimulated;
  plan.events.clear();
  plan.unavailable.clear();
  plan.notes.clear();
  unsigned last_level = 0;
  for (const Wanted& event : wanted) {
    if (const auto reason = why_not_simulated(event, machine, last_level)) {
      plan.unavailable.push_back({event.name(), *reason});
      continue;
    }
    const SimulatedForm& form = event.resolution.simulated;
    last_level = std::max(last_level, form.cache_level);
    Route route{
        .event = event.resolution.event, .terms = parse_sum(form.sum), .source = "callgrind"};
    route.event.definition = "simulated " + form.sum;
    route.event.derived = route.terms.size() > 1;
    plan.events.push_back({event.name(), route, EngineKind::kSimulated, 1});
    if (!form.caveat.empty())
      plan.notes.push_back(fmt::format("{}: {}", event.name(), form.caveat));
  }
  if (last_level == 0) last_level = kDefaultLastLevel;
  plan.simulated_caches = cache_geometry(machine, last_level);
  add_notes(plan, last_level);
}

}  // namespace pskit
