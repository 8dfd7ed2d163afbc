// Fits a plan for the kernel engine to the buffers that the node has room for.
#include <algorithm>

#include "common/text.hpp"
#include "libpsmeasure/plan/requested_event.hpp"

namespace pskit {
namespace {

constexpr uint64_t kStandInPeriodNs = 1000000;

// A split profile counts its events apart too, for each task's total, unless that would crowd the
// samplers off the hardware.
BufferDemand demand_of(const Plan& plan) {
  size_t terms = 0;
  size_t hardware_terms = 0;
  for (const PlannedEvent& event : plan.events) {
    terms += event.route.terms.size();
    for (const Term& term : event.route.terms)
      hardware_terms += term.encoding.is_software() ? 0U : 1U;
  }
  const bool samples = plan.mode == Mode::kProfile;
  const bool counts_apart = plan.scope.split != Split::kNone && (!samples || hardware_terms <= 1) &&
                            !std::ranges::any_of(plan.events, &PlannedEvent::records_states);
  return {.sampled_terms = samples ? terms : 0,
          .copies_stacks =
              std::ranges::count(plan.events, Callgraph::kDwarf, &PlannedEvent::callgraph) > 0,
          .counters = counts_apart ? terms : 0};
}

// Tries ever smaller demands, in the order of what each gives up.
class Fitter {
 public:
  Fitter(const Config& config, const PlanOptions& options, const Node& node, Plan plan,
         Capabilities& capabilities)
      : config_(config),
        options_(options),
        node_(node),
        capabilities_(capabilities),
        plan_(std::move(plan)),
        demand_(demand_of(plan_)) {
    options_.node.reset();
  }

  Plan run() {
    if (fits()) return plan_;
    const Obstacle lack_of_ample = obstacle_;
    const bool wants_readings = demand_.counters > 0;
    const bool may_use_timer = !options_.engine && !options_.is_attaching;
    if (may_use_timer) {
      Plan timed = timer_plan(config_, lack_of_ample);
      if (gives_the_same(timed)) return timed;
    }

    demand_.must_be_ample = false;
    demand_.may_pass_node_limit = config_.callgraph == Callgraph::kNone;
    if (fits()) return with_note_on_stacks(lack_of_ample);
    const Obstacle lack_of_least = obstacle_;
    demand_.counters = 0;
    if (wants_readings && fits()) {
      say(plan_, "Threads' final counts cannot be had from the kernel", lack_of_least);
      return with_note_on_stacks(lack_of_ample);
    }
    if (options_.fallback == Fallback::kNone) return refusal(lack_of_least);

    if (plan_.mode == Mode::kCount) return unsplit(lack_of_least);
    if (std::exchange(demand_.copies_stacks, false) && fits()) {
      for (PlannedEvent& event : plan_.events) event.callgraph = Callgraph::kNone;
      say(plan_, "This profile has no call stacks", lack_of_least);
      return plan_;
    }
    return may_use_timer ? cpu_time_instead(obstacle_) : refusal(obstacle_);
  }

 private:
  static void say(Plan& plan, std::string_view what, const Obstacle& why) {
    plan.caveats.add(note(fmt::format("{}, since {}; {}.", what, why.reason, why.fix)));
  }

  bool fits() {
    auto outcome = size_buffers(node_, demand_);
    if (auto* sizes = std::get_if<BufferSizes>(&outcome)) {
      plan_.buffers = std::move(*sizes);
      return true;
    }
    obstacle_ = std::get<Obstacle>(outcome);
    return false;
  }

  Plan timer_plan(const Config& config, const Obstacle& why) const {
    PlanOptions options = options_;
    options.lack_of_buffers = Obstacle{why.reason + "; " + why.fix};
    if (options.fallback == Fallback::kSimulate) options.fallback = Fallback::kAuto;
    return make_plan(config, options, plan_.program, capabilities_);
  }

  bool gives_the_same(const Plan& timed) const {
    const auto name = [](const PlannedEvent& event) { return event.route.event.name; };
    return !timed.refusal && timed.engine == EngineKind::kTimer &&
           !plan_.program.preload_obstacle() &&
           std::ranges::equal(timed.events, plan_.events, {}, name, name);
  }

  Plan with_note_on_stacks(const Obstacle& why) {
    const BufferSizes& sizes = plan_.buffers;
    if (demand_.copies_stacks && sizes.other_bytes < kLeastStackRingBytes &&
        sizes.cpus != sizes.bound_cpus) {
      say(plan_, "Stacks are cut short on any CPU that the program is not bound to at its start",
          why);
    }
    return plan_;
  }

  // A count of the whole run needs no buffer.
  Plan unsplit(const Obstacle& why) const {
    PlanOptions options = options_;
    options.scope.split = Split::kNone;
    Plan plan = make_plan(config_, options, plan_.program, capabilities_);
    say(plan, split_flag(plan_.scope).value_or("") + " is left out, and one report covers the run",
        why);
    return plan;
  }

  // A job that has waited its turn in the queue must still run.
  Plan cpu_time_instead(const Obstacle& why) const {
    Plan timed = timer_plan(config_, why);
    if (!timed.refusal && timed.engine == EngineKind::kTimer) return timed;
    Config config = config_;
    config.events = {{"task-clock", kStandInPeriodNs, "psrun"}};
    config.metrics.clear();
    Plan plan = timer_plan(config, why);
    plan.requested = plan_.requested;
    for (const std::string& event : plan_.requested)
      plan.caveats.add(substituted(event, "task-clock", "there is no room for its samples"));
    return plan;
  }

  Plan refusal(const Obstacle& why) {
    plan_.refusal = fmt::format("cannot measure: {}\nfix: {}", why.reason, why.fix);
    return plan_;
  }

  const Config& config_;
  PlanOptions options_;
  const Node& node_;
  Capabilities& capabilities_;
  Plan plan_;
  BufferDemand demand_;
  Obstacle obstacle_;  // to the last demand
};

}  // namespace

Plan fit_to_node(const Config& config, const PlanOptions& options, Plan plan,
                 Capabilities& capabilities) {
  const bool needs_buffers = plan.mode == Mode::kProfile || plan.scope.split != Split::kNone;
  if (!options.node || plan.refusal || plan.engine != EngineKind::kKernel || !needs_buffers)
    return plan;
  return Fitter(config, options, *options.node, std::move(plan), capabilities).run();
}

}  // namespace pskit
