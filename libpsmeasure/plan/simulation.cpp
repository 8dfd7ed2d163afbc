// Plans a run in which every event is simulated.
#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "libpsmeasure/plan/events/weights.hpp"
#include "libpsmeasure/plan/requested_event.hpp"

namespace pskit {
namespace {

constexpr unsigned kDeepestLevel = 3;

unsigned deepest_level_of(const std::vector<Term>& terms) {
  unsigned level = 0;
  for (const Term& term : terms) level = std::max(level, cache_level_of(term.name));
  return level;
}

// The level whose demand misses go with this event, if it counts nothing but misses, of loads too.
unsigned level_of_companion(const PlannedEvent& event) {
  const unsigned level = deepest_level_of(event.route.terms);
  const auto is_miss = [&](const Term& term) { return cache_level_of(term.name) == level; };
  const bool has_loads =
      std::ranges::count(event.route.terms, fmt::format("D{}mr", level), &Term::name) > 0;
  const bool is_of_next_level = !contains(event.requested, std::to_string(level));
  return has_loads && !is_of_next_level && std::ranges::all_of(event.route.terms, is_miss) ? level
                                                                                           : 0;
}

class SimulationPlanner {
 public:
  SimulationPlanner(const PlanOptions& options, Capabilities& capabilities, Plan& plan)
      : options_(options), capabilities_(capabilities), plan_(plan) {
    plan.simulator = capabilities.simulator().for_program(plan.program.is_32_bit);
    plan.engine = EngineKind::kSimulated;
    plan.events.clear();
  }

  void add(const Resolution& resolution) {
    if (const auto reason = why_not_simulated(resolution))
      return plan_.caveats.add(unavailable(resolution.event.name, *reason));
    const SimulatedForm& form = *plan_.simulator.form_among(resolution.simulated);
    Route route{
        .event = resolution.event, .terms = parse_sum(form.sum), .source = plan_.simulator.tool};
    route.event.definition = "simulated " + form.sum;
    route.event.derived = route.terms.size() > 1;
    last_level_ = std::max(last_level_, deepest_level_of(route.terms));
    plan_.events.push_back({resolution.event.name, route, EngineKind::kSimulated, 1});
    if (!form.caveat.empty())
      plan_.caveats.add(remark(fmt::format("{}: {}", resolution.event.name, form.caveat)));
  }

  void add_companions() {
    for (const PlannedEvent& event : std::vector(plan_.events)) {
      const unsigned level = level_of_companion(event);
      const std::string name = fmt::format("l{}-demand-misses", level);
      if (level == 0 || std::ranges::count(plan_.events, name, &PlannedEvent::requested) > 0)
        continue;
      const Resolution demand = capabilities_.resolve({name, 1, "the planner"}, Domain::kUser);
      if (why_not_simulated(demand)) continue;
      add(demand);
      plan_.events.back().is_companion = true;
    }
  }

  void choose_caches() {
    if (last_level_ == 0) return;
    CacheGeometry& geometry = plan_.simulated_caches;
    if (plan_.simulator.has_two_caches) {
      geometry = caches_up_to(std::max(last_level_, 2U));
      geometry.data = {geometry.data.front(), geometry.data.back()};
      geometry = with_power_of_two_sets(geometry);
    } else {
      geometry = caches_up_to(last_level_);
    }
    const std::string caches = fmt::format("The simulated caches are {}. ", describe(geometry));
    plan_.caveats.add(
        plan_.simulator.has_two_caches
            ? note(caches + "Callgrind has no prefetcher, and all threads share its caches.")
            : remark(caches + "Misses count every line that is fetched; demand misses, the loads "
                              "among them that no prefetcher foresaw."));
    for (const std::string& text : geometry.adjustments) plan_.caveats.add(remark(text));
  }

 private:
  CacheGeometry caches_up_to(unsigned level) {
    CacheGeometry geometry =
        options_.caches ? *options_.caches : caches_of(capabilities_.machine(), level);
    geometry.data.resize(std::min<size_t>(geometry.data.size(), level));
    return geometry;
  }

  std::optional<std::string> why_not_simulated(const Resolution& resolution) {
    const Simulator& simulator = plan_.simulator;
    const SimulatedForm* form = simulator.form_among(resolution.simulated);
    if (form == nullptr && !resolution.simulated.empty()) {
      return fmt::format("{} cannot simulate it, and pskit's own simulator is not in use",
                         simulator.tool);
    }
    if (form == nullptr) {
      return resolution.needs_counter ? simulator.name + " cannot simulate it"
                                      : "a simulated run measures nothing real";
    }
    const unsigned level = deepest_level_of(parse_sum(form->sum));
    if (level > caches_up_to(kDeepestLevel).data.size()) {
      return fmt::format("{} no level {} cache to simulate",
                         options_.caches ? "--caches gives" : "this CPU reports", level);
    }
    if (simulator.has_two_caches && level > 1 && last_level_ > 1 && level != last_level_) {
      return fmt::format(
          "{} models two cache levels, here 1 and {}; ask for level {} in a run of its own",
          simulator.tool, last_level_, level);
    }
    return std::nullopt;
  }

  const PlanOptions& options_;
  Capabilities& capabilities_;
  Plan& plan_;
  unsigned last_level_ = 0;
};

}  // namespace

unsigned cache_level_of(std::string_view counter) {
  return counter.size() > 2 && counter[2] == 'm' && counter[1] >= '1' && counter[1] <= '3'
             ? static_cast<unsigned>(counter[1] - '0')
             : 0;
}

const SimulatedForm* Simulator::form_among(const std::vector<SimulatedForm>& forms) const {
  const auto is_known = [&](const Term& term) {
    return std::ranges::count(counters, term.name) > 0;
  };
  const auto found = std::ranges::find_if(forms, [&](const SimulatedForm& form) {
    return std::ranges::all_of(parse_sum(form.sum), is_known);
  });
  return found != forms.end() ? &*found : nullptr;
}

void plan_simulation(const std::vector<RequestedEvent>& requested, const PlanOptions& options,
                     Capabilities& capabilities, Plan& plan) {
  SimulationPlanner planner(options, capabilities, plan);
  for (const RequestedEvent& event : requested) planner.add(event.resolution);
  if (plan.mode == Mode::kProfile) planner.add_companions();
  planner.choose_caches();
  if (uses_any_counter(plan.events, {"Bcm"}))
    plan.caveats.add(remark("The simulated branch predictor is far simpler than a real one."));
}

std::string rebuild_advice(std::string_view instruction_set) {
  return fmt::format("rebuild with {} to simulate it; `psrun --data` works on it as it is",
                     instruction_set == "SVE" ? "-march=armv8-a" : "-mno-avx512f");
}

void note_limits_of_simulation(const PlanOptions& options, Capabilities& capabilities, Plan& plan) {
  const std::string& name = plan.simulator.name;
  if (options.reports_resources) {
    plan.refusal =
        fmt::format("a resource report of a simulated run would describe {}; leave one out", name);
  }
  if (plan.program.gains_privileges) plan.refusal = name + " cannot run a setuid or setgid program";
  if (const auto lacking = capabilities.unsimulated_instructions(plan.program.path)) {
    plan.caveats.add(
        note(fmt::format("The program is built for {}, and {} stops it at the first such "
                         "instruction: {}.",
                         *lacking, name, rebuild_advice(*lacking))));
  }
  if (plan.program.links_openmp) {
    plan.caveats.add(
        remark("OpenMP's idle threads sleep, unless OMP_WAIT_POLICY is set: simulated threads take "
               "turns, so spinning would swamp the counts."));
  }
  if (plan.simulator.is_live) return;
  if (plan.scope.split == Split::kByThread)
    plan.caveats.add(note("Callgrind gives one report for each process, not each thread."));
  if (options.reports_on_signal)
    plan.caveats.add(note("-S writes nothing: callgrind holds the counts until the end."));
}

}  // namespace pskit
