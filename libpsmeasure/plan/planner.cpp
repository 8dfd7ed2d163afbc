#include "libpsmeasure/plan/planner.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/wanted.hpp"
#include "libpsmeasure/system/perf_event.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/model/caveats.hpp"

namespace pskit {
namespace {

void check_threshold(const EventRequest& request, const Event& event) {
  if (!request.threshold) {
    fail(
        "{}: {} needs a threshold, the number of events per sample; add threshold=\"100000\", or "
        "give -t",
        request.origin, request.name);
  }
  // The kernel would lengthen a shorter period without a word.
  const uint64_t least = event.unit == "ns"   ? kMinClockPeriodNs
                         : event.unit == "us" ? kMinClockPeriodNs / 1000
                                              : 1;
  if (*request.threshold < least) {
    fail("{}: the threshold of {} is in {}, and must be at least {}; {} samples at 1 kHz",
         request.origin, request.name, event.unit == "ns" ? "nanoseconds" : "microseconds", least,
         least * 100);
  }
}

void check_metrics(const Config& config, Capabilities& capabilities) {
  if (config.metrics.empty()) return;
  std::vector<std::string> names;
  std::vector<std::string> keys;
  for (const EventRequest& event : config.events) {
    names.push_back(event.name);
    keys.push_back(capabilities.key_of(event.name));
  }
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
  if (plan.engine == EngineKind::kSimulated) {
    plan.notes.emplace_back("A simulated profile has no call stacks.");
    return;
  }
  // Its agent copies the stack in any case, so the cheap kind would save nothing.
  if (plan.engine == EngineKind::kTimer) kind = Callgraph::kDwarf;
  if (kind == Callgraph::kFramePointers) {
    plan.notes.emplace_back(
        "Stacks follow frame pointers, so they skip, or end at, code built without "
        "-fno-omit-frame-pointer.");
  }
  for (PlannedEvent& event : plan.events) event.callgraph = kind;
}

class Planner {
 public:
  Planner(const Config& config, const PlanOptions& options, Capabilities& capabilities)
      : config_(config), options_(options), capabilities_(capabilities) {}

  Plan run() {
    plan_.mode = config_.mode;
    plan_.domain = config_.domain;
    narrow_domain_if_refused();
    resolve_events();
    check_metrics(config_, capabilities_);
    if (options_.engine == EngineKind::kSimulated) return forced_simulation();
    plan_measurement(wanted_, options_, capabilities_, plan_);
    const bool is_exact = std::ranges::none_of(
        wanted_, [](const Wanted& event) { return event.obstacle.has_value(); });
    if (is_exact) return plan_;
    if (wants_simulation()) return simulation_or_refusal();
    if (plan_.events.empty() || options_.fallback == Fallback::kNone) refuse();
    return plan_;
  }

 private:
  void narrow_domain_if_refused() {
    if (plan_.domain != Domain::kAll || options_.fallback == Fallback::kNone) return;
    if (options_.engine == EngineKind::kTimer || capabilities_.perf_obstacle()) return;
    const auto obstacle = capabilities_.kernel_domain_obstacle();
    if (obstacle) use_user_domain(obstacle->reason, plan_);
  }

  void use_user_domain(const std::string& reason, Plan& plan) const {
    plan.substitutions.push_back(
        {fmt::format("domain {}", name_of(config_.domain)), "domain user", reason});
    plan.domain = Domain::kUser;
  }

  void resolve_events() {
    for (const EventRequest& request : config_.events) {
      Wanted event{capabilities_.resolve(request, plan_.domain), request.threshold.value_or(0)};
      if (config_.mode == Mode::kProfile) check_threshold(request, event.resolution.event);
      wanted_.push_back(std::move(event));
    }
  }

  Plan simulation() {
    Plan plan = plan_;
    plan.substitutions.clear();
    if (config_.domain != Domain::kUser)
      use_user_domain("Valgrind does not simulate the kernel", plan);
    plan_simulation(wanted_, capabilities_.machine(), plan);
    return plan;
  }

  // Whether simulation would give an event that measurement cannot.
  bool simulation_helps() {
    if (options_.engine || options_.is_attaching || config_.domain == Domain::kKernel) return false;
    const Plan simulated = simulation();
    return std::ranges::any_of(wanted_, [&](const Wanted& event) {
      return event.obstacle &&
             std::ranges::count(simulated.events, event.name(), &PlannedEvent::requested) > 0;
    });
  }

  bool is_case_for_auto_simulation() {
    return plan_.events.empty() && simulation_helps() && simulation().unavailable.empty() &&
           capabilities_.counters_obstacle();
  }

  std::optional<std::string> veto() const {
    return options_.simulation_veto ? options_.simulation_veto() : std::nullopt;
  }

  bool wants_simulation() {
    if (options_.fallback == Fallback::kSimulate) return simulation_helps();
    return options_.fallback == Fallback::kAuto && is_case_for_auto_simulation() &&
           !capabilities_.simulator_obstacle() && !veto();
  }

  Plan simulation_or_refusal() {
    if (capabilities_.simulator_obstacle()) {
      refuse();
      return plan_;
    }
    Plan plan = simulation();
    for (const Wanted& event : wanted_) {
      if (!event.obstacle ||
          std::ranges::count(plan.events, event.name(), &PlannedEvent::requested) == 0)
        continue;
      plan.why_engine = event.obstacle->reason;
      plan.substitutions.push_back({event.name(), "simulation", event.obstacle->reason});
    }
    return plan;
  }

  Plan forced_simulation() {
    Plan plan = simulation();
    plan.why_engine = "--engine asks for it";
    const bool is_exact = plan.unavailable.empty() && plan.substitutions.empty();
    if (const auto obstacle = capabilities_.simulator_obstacle()) {
      plan.refusal = fmt::format("cannot simulate: {}\nfix: {}", obstacle->reason, obstacle->fix);
    } else if (config_.domain == Domain::kKernel ||
               (!is_exact && options_.fallback == Fallback::kNone) || plan.events.empty()) {
      std::vector<std::string> lines = describe_unavailable(plan.unavailable);
      if (config_.domain != Domain::kUser)
        lines.emplace_back("Valgrind simulates only the user domain");
      lines.emplace_back(
          "fix: ask only for instruction, cache and branch events, or leave out --engine");
      plan.refusal = "cannot simulate this config:\n" + join(lines, "\n");
    }
    return plan;
  }

  void refuse() {
    std::vector<std::string> lines = describe_unavailable(plan_.unavailable);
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
      const Plan other = make_plan(config_, lenient, capabilities_);
      if (!other.refusal && other.engine != EngineKind::kSimulated) {
        found.emplace_back(
            "--fallback=auto measures what it can, and says what it left out or replaced");
      }
    }
    for (const Wanted& event : wanted_) {
      if (!event.obstacle || event.obstacle->fix.empty()) continue;
      if (std::ranges::count(found, event.obstacle->fix) == 0) found.push_back(event.obstacle->fix);
    }
    found.emplace_back("`psrun --list` shows the presets that work here");
    return found;
  }

  std::string simulation_fix() {
    if (const auto obstacle = capabilities_.simulator_obstacle()) {
      return fmt::format("--fallback=simulate could simulate this, but {}; {}", obstacle->reason,
                         obstacle->fix);
    }
    std::vector<std::string> names;
    for (const PlannedEvent& event : simulation().events) names.push_back(event.requested);
    const auto why_not_chosen = veto();
    return fmt::format("--fallback=simulate simulates {} with Valgrind, up to 100 times slower{}",
                       abridged_list(names),
                       why_not_chosen ? " (never chosen by itself " + *why_not_chosen + ")" : "");
  }

  const Config& config_;
  const PlanOptions& options_;
  Capabilities& capabilities_;
  std::vector<Wanted> wanted_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Config& config, const PlanOptions& options, Capabilities& capabilities) {
  Plan plan = Planner(config, options, capabilities).run();
  plan_call_stacks(config.callgraph, plan);
  return plan;
}

}  // namespace pskit
