#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/counter_groups.hpp"
#include "libpsmeasure/plan/precision.hpp"
#include "libpsmeasure/plan/requested_event.hpp"
#include "libpsmeasure/system/perf_event.hpp"

namespace pskit {
namespace {

constexpr double kAssumedMhz = 2000;

// Why a threshold cannot be spread over the route's terms, each with a period of its own.
std::optional<Obstacle> sampling_obstacle(const Route& route, uint64_t threshold) {
  for (const Term& term : route.terms) {
    if (term.weight < 0) return Obstacle{"on this CPU it is a difference, which cannot be sampled"};
    const auto period = period_of(term, threshold);
    if (!period) {
      return Obstacle{fmt::format("one count of {} stands for {} events", term.name, term.weight),
                      fmt::format("use a threshold that {} divides", term.weight)};
    }
  }
  return std::nullopt;
}

// Why the run cannot be shared out among engines, nor given to PAPI.
std::optional<std::string> why_one_engine(const Plan& plan) {
  if (const auto flag = split_flag(plan.scope)) return *flag + " divides the run";
  if (!plan.scope.includes_children) return "--no-inherit leaves children out";
  if (plan.program.gains_privileges) return "the program gains privileges";
  return std::nullopt;
}

std::optional<Obstacle> kernel_engine_obstacle(const PlanOptions& options,
                                               Capabilities& capabilities) {
  return options.lack_of_buffers ? options.lack_of_buffers : capabilities.perf_obstacle();
}

class MeasurementPlanner {
 public:
  MeasurementPlanner(const std::vector<RequestedEvent>& requested, const PlanOptions& options,
                     Capabilities& capabilities, Plan& plan)
      : requested_(requested), options_(options), capabilities_(capabilities), plan_(plan) {
    fix_engine_where_there_is_no_choice();
  }

  // Returns why the event cannot be measured as asked.
  std::optional<Obstacle> add(const RequestedEvent& event) {
    const Resolution& resolution = event.resolution;
    std::optional<Obstacle> first;
    for (const Route& route : resolution.routes) {
      if (route.is_substitute) continue;
      const auto obstacle = try_route(event, route, event.threshold);
      if (!obstacle) return std::nullopt;
      if (!first) first = obstacle;
    }
    if (!first && resolution.needs_counter) first = capabilities_.counters_obstacle();
    if (!first) first = Obstacle{resolution.why_undefined};
    if (options_.fallback == Fallback::kNone || !substitute(event, *first)) {
      plan_.caveats.add(unavailable(event.name(), first->reason));
    }
    return first;
  }

  void choose_engine() {
    if (!only_engine_) choose_counting_engine();
    if (!options_.engine && plan_.program.links_library) share_counters_with_regions();
    note_absent_papi();
  }

 private:
  void fix_engine_where_there_is_no_choice() {
    const bool has_wall_clock =
        std::ranges::count(requested_, "ITIMER_REAL", &RequestedEvent::name) > 0;
    const auto needs_one_engine = why_one_engine(plan_);
    if (options_.engine == EngineKind::kPapi && needs_one_engine) {
      fail("the papi engine gives one sum for a whole process tree, but {}; leave out --engine",
           *needs_one_engine);
    }
    if (options_.engine) {
      settle(*options_.engine, "--engine asks for it");
    } else if (options_.is_attaching && !(has_wall_clock && plan_.mode == Mode::kProfile)) {
      settle(EngineKind::kKernel, "only it can attach to a running process");
    } else if (requested_.empty()) {
      settle(EngineKind::kTimer, "only times are recorded");
    } else if (plan_.mode == Mode::kCount && !needs_one_engine) {
      return;
    } else if (const auto obstacle = kernel_engine_obstacle(options_, capabilities_)) {
      settle(EngineKind::kTimer, obstacle->reason);
    } else if (has_wall_clock && !options_.is_attaching && !kernel_samples_wall_clock()) {
      settle(EngineKind::kTimer, "only it samples wall-clock time in this way");
    } else {
      settle(EngineKind::kKernel, plan_.mode == Mode::kProfile
                                      ? "it samples from outside the program"
                                      : *needs_one_engine);
    }
    only_engine_ = plan_.engine;
  }

  bool kernel_samples_wall_clock() const {
    return plan_.mode == Mode::kProfile && requested_.size() == 1 && !options_.is_in_program;
  }

  bool substitute(const RequestedEvent& event, const Obstacle& obstacle) {
    for (const Route& route : event.resolution.routes) {
      if (!route.is_substitute || !try_substitute(event, route, event.threshold)) continue;
      plan_.caveats.add(substituted(event.name(), route.event.name, obstacle.reason));
      return true;
    }
    return plan_.mode == Mode::kProfile && event.resolution.is_cycles &&
           substitute_cpu_time(event, obstacle);
  }

  bool substitute_cpu_time(const RequestedEvent& cycles, const Obstacle& obstacle) {
    const auto& mhz = capabilities_.machine().mhz;
    const double equivalent =
        static_cast<double>(cycles.threshold) * 1000 / mhz.value_or(kAssumedMhz);
    const auto period = static_cast<uint64_t>(
        std::clamp(std::round(equivalent), static_cast<double>(kMinClockPeriodNs), 1e18));
    for (Route route : capabilities_.resolve({"task-clock", period, ""}, plan_.domain).routes) {
      route.is_substitute = true;
      if (!try_substitute(cycles, route, period)) continue;
      const std::string rate =
          equivalent < kMinClockPeriodNs
              ? "the shortest period that the kernel allows"
              : fmt::format("{} at {}{:.0f} MHz", counted(cycles.threshold, "cycle"),
                            mhz ? "" : "an assumed ", mhz.value_or(kAssumedMhz));
      plan_.caveats.add(substituted(cycles.name(), route.event.name,
                                    fmt::format("{}; CPU time is sampled every {} ns, {}",
                                                obstacle.reason, with_commas(period), rate)));
      return true;
    }
    return false;
  }

  bool try_substitute(const RequestedEvent& event, const Route& route, uint64_t threshold) {
    const auto same = [&](const std::string& name) { return name == route.event.name; };
    const bool is_listed = std::ranges::any_of(requested_, same, &RequestedEvent::name) ||
                           std::ranges::any_of(plan_.substitutions(), same, &Caveat::replacement);
    // An event that has a name of its own keeps it at a lower precision.
    return (!is_listed || same(event.name())) && !try_route(event, route, threshold);
  }

  std::optional<Obstacle> try_route(const RequestedEvent& event, Route route, uint64_t threshold) {
    const EngineKind engine = only_engine_.value_or(route.usage           ? EngineKind::kTimer
                                                    : route.terms.empty() ? EngineKind::kPapi
                                                                          : EngineKind::kKernel);
    auto obstacle =
        plan_.mode == Mode::kProfile ? sampling_obstacle(route, threshold) : std::nullopt;
    if (!obstacle) obstacle = engine_obstacle(route, engine);
    if (!obstacle && plan_.mode == Mode::kProfile && route.uses_counters())
      obstacle = choose_precision(route, threshold, requested_.size() == 1, capabilities_);
    if (obstacle) {
      plan_.rejections.push_back({event.name(), route, obstacle->reason});
    } else {
      plan_.events.push_back({event.name(), route, engine, threshold});
      plan_.events.back().records_states =
          route.usage == Usage::kWallTime && !options_.is_in_program;
      if (!route.caveat.empty())
        plan_.caveats.add(note(fmt::format("{}: {}", route.event.name, route.caveat)));
    }
    return obstacle;
  }

  std::optional<Obstacle> engine_obstacle(const Route& route, EngineKind engine) {
    const bool samples = plan_.mode == Mode::kProfile;
    const bool is_able =
        engine == EngineKind::kPapi ? !route.papi_name.empty() && !samples
        : engine == EngineKind::kTimer
            ? route.usage && (samples ? is_clock(*route.usage) : route.usage != Usage::kWallTime)
            : !route.terms.empty() &&
                  (route.usage != Usage::kWallTime || kernel_samples_wall_clock());
    if (!is_able) {
      if (auto refusal =
              options_.engine ? std::nullopt : kernel_engine_obstacle(options_, capabilities_))
        return refusal;
      return Obstacle{
          fmt::format("the {} engine cannot {} it", name_of(engine), samples ? "sample" : "count"),
          options_.engine ? "leave out --engine" : ""};
    }
    if (engine == EngineKind::kTimer) {
      if (samples && !plan_.events.empty())
        return Obstacle{"the timer engine samples one clock at a time"};
      if (options_.is_attaching && route.usage != Usage::kWallTime)
        return Obstacle{"only the kernel engine can measure it in a running process"};
      if (!samples && plan_.scope.split != Split::kNone && plan_.scope.is_part_of_run())
        return Obstacle{"getrusage gives it only for a task's whole life",
                        "leave out " + *split_flag(plan_.scope)};
      return std::nullopt;
    }
    // PAPI, too, counts through the kernel, and is less careful about what reads 0 there.
    for (const Term& term : route.terms) {
      if (auto obstacle = capabilities_.kernel_obstacle(term.encoding, plan_.mode)) return obstacle;
    }
    if (engine == EngineKind::kKernel) return std::nullopt;
    std::vector<std::string> names = papi_names();
    names.push_back(route.papi_name);
    return capabilities_.papi_obstacle(names, plan_.domain);
  }

  // Hardware events go to PAPI if it can take them all at once. Software events stay.
  void choose_counting_engine() {
    std::vector<PlannedEvent*> hardware;
    std::vector<std::string> names = papi_names();
    const bool has_papi_only_events = !names.empty();
    std::string why_not_papi;
    for (PlannedEvent& event : plan_.events) {
      if (event.engine != EngineKind::kKernel) continue;
      if (event.route.event.type != "preset" && event.route.terms[0].encoding.is_software())
        continue;
      hardware.push_back(&event);
      names.push_back(event.route.papi_name);
      if (!names.back().empty()) continue;
      why_not_papi = capabilities_.papi_absence().value_or("the installed PAPI lacks " +
                                                           event.route.event.name);
    }
    if (!hardware.empty() && why_not_papi.empty()) {
      const auto obstacle = capabilities_.papi_obstacle(names, plan_.domain);
      if (obstacle) why_not_papi = obstacle->reason;
    }
    if (!why_not_papi.empty()) {
      settle(EngineKind::kKernel, why_not_papi);
    } else if (!hardware.empty() || has_papi_only_events) {
      for (PlannedEvent* event : hardware) event->engine = EngineKind::kPapi;
      settle(EngineKind::kPapi, "PAPI can count its events all at once");
    } else if (std::ranges::count(plan_.events, EngineKind::kKernel, &PlannedEvent::engine) > 0) {
      settle(EngineKind::kKernel, "only software events are counted");
    } else {
      settle(EngineKind::kTimer, capabilities_.perf_obstacle()
                                     .value_or(Obstacle{"getrusage gives all that can be counted"})
                                     .reason);
    }
  }

  // PAPI pins its events to the counters, so a thread's own would never get a turn. With the kernel
  // engine, both take turns.
  void share_counters_with_regions() {
    for (PlannedEvent& event : plan_.events) {
      if (event.engine != EngineKind::kPapi || event.route.terms.empty()) continue;
      event.engine = EngineKind::kKernel;
      settle(EngineKind::kKernel,
             "the program links libpshwpc, whose regions need turns on the counters too");
    }
  }

  // PAPI would have defined the presets, and counted the hardware events.
  void note_absent_papi() {
    const auto wants_papi = [&](const PlannedEvent& event) {
      return event.engine == EngineKind::kKernel &&
             (event.route.event.type == "preset" ||
              (!only_engine_ && !event.route.terms[0].encoding.is_software()));
    };
    if (std::ranges::none_of(plan_.events, wants_papi)) return;
    if (const auto absence = capabilities_.papi_absence()) {
      plan_.caveats.add(note(fmt::format(
          "The kernel engine and pskit's own table of presets stand in, since {}.", *absence)));
    }
  }

  std::vector<std::string> papi_names() const {
    std::vector<std::string> names;
    for (const PlannedEvent& event : plan_.events) {
      if (event.engine == EngineKind::kPapi) names.push_back(event.route.papi_name);
    }
    return names;
  }

  void settle(EngineKind engine, const std::string& why) {
    plan_.engine = engine;
    plan_.why_engine = why;
  }

  const std::vector<RequestedEvent>& requested_;
  const PlanOptions& options_;
  Capabilities& capabilities_;
  Plan& plan_;
  std::optional<EngineKind> only_engine_;
};

}  // namespace

std::optional<std::string> split_flag(Scope scope) {
  if (scope.split == Split::kNone) return std::nullopt;
  return scope.split == Split::kByProcess ? "-f" : "-p";
}

void plan_measurement(std::vector<RequestedEvent>& requested, const PlanOptions& options,
                      Capabilities& capabilities, Plan& plan) {
  MeasurementPlanner planner(requested, options, capabilities, plan);
  for (RequestedEvent& event : requested) event.obstacle = planner.add(event);
  planner.choose_engine();
  split_counter_groups(capabilities, plan);
  if (plan.engine == EngineKind::kTimer && !options.engine && !plan.events.empty() &&
      kernel_engine_obstacle(options, capabilities)) {
    plan.caveats.add(note(fmt::format("The timer engine is used, since {}.", plan.why_engine)));
  }
  for (const PlannedEvent& event : plan.events) {
    const bool is_fault = event.route.usage && !is_clock(*event.route.usage) &&
                          event.route.usage != Usage::kContextSwitches;
    if (!is_fault || plan.domain != Domain::kUser) continue;
    plan.caveats.add(
        note("Page faults come from getrusage, which includes those that the kernel takes for the "
             "program."));
    break;
  }
}

}  // namespace pskit
