#include "libpsmeasure/plan/planner.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/data_sources.hpp"
#include "libpsmeasure/plan/precision.hpp"
#include "libpsmeasure/plan/requested_event.hpp"
#include "libpsmeasure/system/perf_event.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/model/caveat_text.hpp"

namespace pskit {
namespace {

std::vector<std::string> describe_unavailable(const Plan& plan) {
  Caveats missing;
  for (const Caveat& event : plan.unavailable_events()) missing.add(event);
  return sentences_for(missing);
}

void check_threshold(const EventRequest& request, const Event& event) {
  if (!request.threshold) {
    fail(
        "{}: {} needs a threshold, the number of events per sample; add threshold=\"100000\", or "
        "give -t",
        request.origin, request.name);
  }
  // The kernel would lengthen a shorter period without a word.
  const bool is_clock = event.nanoseconds_per_unit() > 0;
  const uint64_t least = is_clock ? kMinClockPeriodNs / event.nanoseconds_per_unit() : 1;
  if (*request.threshold < least) {
    fail("{}: the threshold of {} is in {}, and must be at least {}; {} samples at 1 kHz",
         request.origin, request.name,
         event.unit == Unit::kNanoseconds ? "nanoseconds" : "microseconds", least, least * 100);
  }
}

void check_metrics(const Config& config, const std::vector<std::string>& names,
                   Capabilities& capabilities) {
  if (config.metrics.empty()) return;
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back(capabilities.key_of(name));
  for (const auto& [metric, origin] : config.metrics) {
    const Formula formula(metric.formula);
    for (const std::string& name : formula.names()) {
      if (is_run_variable(name) || std::ranges::count(keys, capabilities.key_of(name)) > 0)
        continue;
      fail("{}: the metric '{}' uses '{}', which is not among the config's events{}", origin,
           metric.name, name, suggestion(name, names, "add it as a <ps_hwpc_event>"));
    }
  }
}

void plan_call_stacks(Callgraph kind, Plan& plan) {
  if (kind == Callgraph::kNone) return;
  if (plan.engine == EngineKind::kSimulated && !plan.simulator.is_live) {
    plan.caveats.add(note("A profile that callgrind simulates has no call stacks."));
    return;
  }
  // The agent copies the stack in any case, and the simulator follows each call, so the cheap kind
  // would save nothing.
  if (plan.engine == EngineKind::kTimer || plan.engine == EngineKind::kSimulated)
    kind = Callgraph::kDwarf;
  if (kind == Callgraph::kFramePointers) {
    plan.caveats.add(
        note("Stacks follow frame pointers, so they skip, or end at, code built without "
             "-fno-omit-frame-pointer."));
  }
  for (PlannedEvent& event : plan.events) event.callgraph = kind;
}

// An engine can work on this machine, and still be blind to this program.
void note_blindness(const PlanOptions& options, Plan& plan) {
  const bool needs_agent = plan.engine == EngineKind::kTimer && !options.is_attaching &&
                           (plan.mode == Mode::kProfile || plan.scope.split != Split::kNone);
  const bool loses_counters =
      plan.engine == EngineKind::kKernel && !options.is_attaching && plan.program.gains_privileges;
  const auto obstacle = plan.program.preload_obstacle();
  if (!obstacle || !(needs_agent || loses_counters)) return;
  const std::string cause =
      fmt::format("{} {}, so the {} engine cannot see into it", base_name(plan.program.path),
                  *obstacle, name_of(plan.engine));
  if (options.fallback == Fallback::kNone) {
    plan.refusal = cause + "\nfix: measure a plain, dynamically linked copy";
  } else {
    plan.caveats.add(note(cause + "; measure a plain, dynamically linked copy."));
  }
}

// Chooses between measuring, simulating and refusing.
class Planner {
 public:
  Planner(const Config& config, const PlanOptions& options, const ProgramFacts& program,
          Capabilities& capabilities)
      : config_(config), options_(options), capabilities_(capabilities) {
    plan_.mode = config.mode;
    plan_.domain = config.domain;
    plan_.scope = options.scope;
    plan_.program = program;
    plan_.is_attaching = options.is_attaching;
  }

  Plan run() {
    narrow_domain_if_refused();
    resolve_events();
    check_metrics(config_, plan_.requested, capabilities_);
    if (options_.engine == EngineKind::kSimulated) return forced_simulation();
    plan_measurement(requested_, options_, capabilities_, plan_);
    const bool is_exact = std::ranges::none_of(
        requested_, [](const RequestedEvent& event) { return event.obstacle.has_value(); });
    if (is_exact) return plan_;
    if (wants_simulation()) return simulation_or_refusal();
    if (plan_.events.empty() || options_.fallback == Fallback::kNone) refuse();
    return plan_;
  }

 private:
  const Simulator& simulator() {
    return capabilities_.simulator().for_program(plan_.program.is_32_bit);
  }

  void narrow_domain_if_refused() {
    if (plan_.domain != Domain::kAll || options_.fallback == Fallback::kNone) return;
    if (options_.engine == EngineKind::kTimer || capabilities_.perf_obstacle()) return;
    const auto obstacle = capabilities_.kernel_domain_obstacle();
    if (obstacle) use_user_domain(obstacle->reason, plan_);
  }

  void use_user_domain(const std::string& reason, Plan& plan) const {
    plan.caveats.add(
        substituted(fmt::format("domain {}", name_of(config_.domain)), "domain user", reason));
    plan.domain = Domain::kUser;
  }

  void resolve_events() {
    for (const EventRequest& request : config_.events) {
      RequestedEvent event{capabilities_.resolve(request, plan_.domain),
                           request.threshold.value_or(0)};
      if (config_.mode == Mode::kProfile) check_threshold(request, event.resolution.event);
      if (std::ranges::count(plan_.requested, event.name()) > 0)
        fail("{}: two events are called {}; remove or rename one", request.origin, event.name());
      plan_.requested.push_back(event.name());
      requested_.push_back(std::move(event));
    }
  }

  Plan simulation() {
    Plan plan = plan_;
    plan.caveats = {};
    if (config_.domain != Domain::kUser)
      use_user_domain(simulator().name + " does not simulate the kernel", plan);
    plan_simulation(requested_, options_, capabilities_, plan);
    return plan;
  }

  // Whether simulation would give an event that measurement cannot.
  bool simulation_helps() {
    if (options_.engine || options_.is_attaching || options_.scope.is_part_of_run() ||
        config_.domain == Domain::kKernel)
      return false;
    const Plan simulated = simulation();
    return std::ranges::any_of(requested_, [&](const RequestedEvent& event) {
      return event.obstacle &&
             std::ranges::count(simulated.events, event.name(), &PlannedEvent::requested) > 0;
    });
  }

  bool is_case_for_auto_simulation() {
    if (!plan_.events.empty() || !simulation_helps()) return false;
    const Plan simulated = simulation();
    for (size_t i = 0; i < requested_.size(); ++i) {
      if (!config_.events[i].is_optional &&
          std::ranges::count(simulated.events, requested_[i].name(), &PlannedEvent::requested) == 0)
        return false;
    }
    return capabilities_.counters_obstacle().has_value();
  }

  // Why `auto` must not choose to simulate this run.
  std::optional<std::string> veto() {
    if (options_.launcher) return options_.launcher;
    if (!simulator().is_live) {
      if (const auto flag = split_flag(options_.scope)) return "with " + *flag;
      if (options_.reports_on_signal) return "with -S";
      if (config_.callgraph != Callgraph::kNone) return "with -g";
    }
    if (options_.reports_resources) return "with --resource";
    if (const auto lacking = capabilities_.unsimulated_instructions(plan_.program.path)) {
      return fmt::format("for a program built for {}, which {} cannot run: {}", *lacking,
                         simulator().name, rebuild_advice(*lacking));
    }
    return std::nullopt;
  }

  bool wants_simulation() {
    if (options_.fallback == Fallback::kSimulate) return simulation_helps();
    return options_.fallback == Fallback::kAuto && is_case_for_auto_simulation() &&
           !simulator().obstacle && !veto();
  }

  Plan simulation_or_refusal() {
    if (simulator().obstacle) {
      refuse();
      return plan_;
    }
    Plan plan = simulation();
    for (const RequestedEvent& event : requested_) {
      if (!event.obstacle ||
          std::ranges::count(plan.events, event.name(), &PlannedEvent::requested) == 0)
        continue;
      plan.why_engine = event.obstacle->reason;
      plan.caveats.add(substituted(event.name(), "simulation", event.obstacle->reason));
    }
    return plan;
  }

  Plan forced_simulation() {
    Plan plan = simulation();
    plan.why_engine = "--engine asks for it";
    const bool is_exact = plan.unavailable_events().empty() && plan.substitutions().empty();
    if (options_.scope.is_part_of_run()) {
      plan.refusal =
          "a simulation has no clock, so it cannot measure a part of the run\nfix: leave out "
          "--delay and --duration, and mark the part as a region";
    } else if (const auto obstacle = simulator().obstacle) {
      plan.refusal = fmt::format("cannot simulate: {}\nfix: {}", obstacle->reason, obstacle->fix);
    } else if (config_.domain == Domain::kKernel ||
               (!is_exact && options_.fallback == Fallback::kNone) || plan.events.empty()) {
      std::vector<std::string> lines = describe_unavailable(plan);
      if (config_.domain != Domain::kUser)
        lines.push_back(simulator().name + " simulates only the user domain");
      lines.emplace_back(
          "fix: ask only for instruction, operation, cache and branch events, or leave out "
          "--engine");
      plan.refusal = "cannot simulate this config:\n" + join(lines, "\n");
    }
    return plan;
  }

  void refuse() {
    std::vector<std::string> lines = describe_unavailable(plan_);
    for (const std::string& fix : fixes()) lines.push_back("fix: " + fix);
    plan_.refusal = fmt::format("cannot measure {} here{}:\n{}",
                                config_.path.empty() ? "these events" : base_name(config_.path),
                                options_.fallback == Fallback::kNone ? " exactly as asked" : "",
                                join(lines, "\n"));
  }

  std::vector<std::string> fixes() {
    std::vector<std::string> found;
    if (simulation_helps()) found.push_back(simulation_fix());
    if (options_.fallback == Fallback::kNone) {
      PlanOptions lenient = options_;
      lenient.fallback = Fallback::kAuto;
      const Plan other = make_plan(config_, lenient, plan_.program, capabilities_);
      if (!other.refusal && other.engine != EngineKind::kSimulated) {
        found.emplace_back(
            "--fallback=auto measures what it can, and says what it left out or replaced");
      }
    }
    for (const RequestedEvent& event : requested_) {
      if (!event.obstacle || event.obstacle->fix.empty()) continue;
      if (std::ranges::count(found, event.obstacle->fix) == 0) found.push_back(event.obstacle->fix);
    }
    found.emplace_back("`psrun --list` shows the presets that work here");
    return found;
  }

  std::string simulation_fix() {
    if (const auto obstacle = simulator().obstacle) {
      return fmt::format("--fallback=simulate could simulate this, but {}; {}", obstacle->reason,
                         obstacle->fix);
    }
    std::vector<std::string> names;
    for (const PlannedEvent& event : simulation().events) {
      if (!event.is_companion) names.push_back(event.requested);
    }
    const auto why_not_chosen = veto();
    return fmt::format("--fallback=simulate simulates {} with {}, many times slower{}",
                       abridged_list(names), simulator().name,
                       why_not_chosen ? " (never chosen by itself " + *why_not_chosen + ")" : "");
  }

  const Config& config_;
  const PlanOptions& options_;
  Capabilities& capabilities_;
  std::vector<RequestedEvent> requested_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Config& config, const PlanOptions& options, const ProgramFacts& program,
               Capabilities& capabilities) {
  Plan plan = Planner(config, options, program, capabilities).run();
  if (plan.refusal) return plan;
  plan_call_stacks(config.callgraph, plan);
  if (config.records_data) plan_data(options, plan);
  if (plan.engine == EngineKind::kTimer && options.is_attaching) {
    plan.caveats.add(
        note(fmt::format("With no perf events, a running process shows only where it is blocked. "
                         "Its running time is {}, and its children are left out.",
                         kUnseenName)));
  }
  note_skid(capabilities.machine(), plan);
  if (plan.engine == EngineKind::kSimulated) {
    note_limits_of_simulation(options, capabilities, plan);
  } else if (options.caches) {
    plan.caveats.add(
        note("--caches has no effect, since this run is not simulated; add --engine simulated."));
  }
  note_blindness(options, plan);
  plan.caveats.add(config.caveats);
  return fit_to_node(config, options, std::move(plan), capabilities);
}

}  // namespace pskit
