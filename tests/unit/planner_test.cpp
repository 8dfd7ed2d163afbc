#include "libpsmeasure/plan/planner.hpp"

#include <set>

#include "libpsmeasure/plan/events/resolver.hpp"
#include "libpsmeasure/record/sources/simulated/simulated_source.hpp"
#include "tests/unit/made_up_node.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

// A CPU with four counters. Its presets are made up: each is one raw event, unless it is `lacking`.
class MadeUpMachine : public Capabilities {
 public:
  MadeUpMachine() {
    machine_.mhz = 2500;
    machine_.caches = {{"data", 1, 48, 64, 12}, {"unified", 2, 1280, 64, 10}};
    simulator_ = describe_own_tool();
    simulator_.obstacle.reset();
  }

  const Machine& machine() override { return machine_; }
  std::string key_of(const std::string& name) override { return resolver_.table().key_of(name); }

  Resolution resolve(const EventRequest& request, Domain domain) override {
    if (contains(request.name, ":::")) {
      return {.event = event_of(request.name),
              .routes = {{.event = event_of(request.name), .papi_name = request.name}}};
    }
    if (!request.name.starts_with("PAPI_")) return resolver_.resolve(request, domain);
    const PresetInfo& preset = *resolver_.table().find(request.name);
    Resolution resolution{
        event_of(preset.name), true, preset.name == "PAPI_TOT_CYC", {}, "no such preset",
        preset.simulated};
    for (const std::string& name : {preset.name, preset.nearest}) {
      if (name.empty() || lacking.contains(name)) continue;
      resolution.routes.push_back({.event = event_of(name),
                                   .terms = {{name, 1, {PERF_TYPE_RAW, ++codes_}}},
                                   .papi_name = name,
                                   .is_substitute = name != preset.name});
    }
    return resolution;
  }

  std::optional<Obstacle> perf_obstacle() override { return unless(allows_perf, "denied"); }
  std::optional<Obstacle> counters_obstacle() override {
    return allows_perf ? unless(has_counters, "no counters") : perf_obstacle();
  }
  std::optional<Obstacle> kernel_domain_obstacle() override { return Obstacle{"paranoid"}; }
  std::optional<Obstacle> kernel_obstacle(const Encoding& encoding, Mode /*mode*/) override {
    if (allows_perf && encoding.in_kernel) return kernel_domain_obstacle();
    return encoding.is_software() ? perf_obstacle() : counters_obstacle();
  }
  std::optional<std::string> papi_absence() override { return std::nullopt; }
  bool can_run_together(const std::vector<Encoding>& group) override { return group.size() <= 4; }
  std::optional<Obstacle> papi_obstacle(const Strings& names, Domain /*domain*/) override {
    return unless(names.size() <= 4, "they do not fit");
  }
  const Simulator& simulator() override { return simulator_; }
  std::optional<std::string> unsimulated_instructions(const std::string& /*executable*/) override {
    return std::nullopt;
  }

  bool allows_perf = true;
  bool has_counters = true;
  std::set<std::string> lacking;

 private:
  static Event event_of(const std::string& name) { return {name, "preset", false, ""}; }
  static std::optional<Obstacle> unless(bool works, const char* reason) {
    return works ? std::nullopt : std::optional(Obstacle{reason});
  }

  Machine machine_;
  Resolver resolver_{machine_};
  Simulator simulator_;
  uint64_t codes_ = 0;
};

class Planner : public testing::Test {
 protected:
  Plan plan(const std::string& events, std::optional<uint64_t> threshold = std::nullopt) {
    return make_plan(config_from_events(words(events), threshold, "test"), options_, program_,
                     machine_);
  }

  MadeUpMachine machine_;
  PlanOptions options_;
  ProgramFacts program_;
};

TEST_F(Planner, PapiCountsWhatFitsAndTheKernelTheRest) {
  const Plan fitting = plan("PAPI_TOT_CYC PAPI_TOT_INS page-faults");
  EXPECT_EQ(fitting.engine, EngineKind::kPapi);
  EXPECT_EQ(fitting.events.at(2).engine, EngineKind::kKernel);
  EXPECT_EQ(plan("page-faults").engine, EngineKind::kKernel);
  EXPECT_EQ(plan("PAPI_L2_TCM", 1000).engine, EngineKind::kKernel);
  options_.scope.split = Split::kByProcess;
  EXPECT_EQ(plan("PAPI_TOT_CYC").engine, EngineKind::kKernel);
}

class LargeNode : public Planner {
 protected:
  Plan profile(const std::string& event, Callgraph callgraph = Callgraph::kNone) {
    Config config = config_from_events({event}, 1000000, "test");
    config.callgraph = callgraph;
    return make_plan(config, options_, program_, machine_);
  }

  // "kernel PAPI_L2_TCM stacks"
  static std::string outcome(const Plan& plan) {
    if (plan.refusal) return "refused";
    const PlannedEvent& event = plan.events.at(0);
    return fmt::format("{} {}{}", name_of(plan.engine), event.route.event.name,
                       event.callgraph == Callgraph::kNone ? "" : " stacks");
  }
};

TEST_F(LargeNode, NoRankRefusesUnderTightLimits) {
  for (const uint64_t page : {4096U, 65536U}) {
    options_ = {.node = made_up_node(256, 128, 64)};
    options_.node->page_bytes = page;
    EXPECT_EQ(outcome(profile("task-clock")), "timer task-clock");
    EXPECT_EQ(outcome(profile("task-clock", Callgraph::kDwarf)), "timer task-clock stacks");
    for (const char* event : {"PAPI_TOT_CYC", "PAPI_L2_TCM", "page-faults"}) {
      const Plan instead = profile(event, Callgraph::kDwarf);
      EXPECT_EQ(outcome(instead), "timer task-clock stacks");
      EXPECT_EQ(instead.substitutions().at(0).event, event);
    }
    options_.scope.split = Split::kByProcess;
    EXPECT_EQ(outcome(plan("page-faults")), "timer page-faults");
    const Plan whole = plan("PAPI_TOT_CYC page-faults");
    EXPECT_EQ(whole.scope.split, Split::kNone);
    EXPECT_EQ(whole.events.size(), 2U);
    options_.fallback = Fallback::kNone;
    EXPECT_TRUE(holds(plan("PAPI_TOT_CYC").refusal.value_or(""), "raise `ulimit -l`"));
  }
}

TEST_F(LargeNode, HardwareEventsKeepTheKernelEngineWhereMemoryCanBeLocked) {
  options_.node = made_up_node(256, 128, SIZE_MAX);
  EXPECT_EQ(outcome(profile("task-clock")), "kernel task-clock");
  EXPECT_EQ(outcome(profile("task-clock", Callgraph::kDwarf)), "timer task-clock stacks");
  const Plan bound = profile("PAPI_L2_TCM", Callgraph::kDwarf);
  EXPECT_EQ(outcome(bound), "kernel PAPI_L2_TCM stacks");
  EXPECT_LT(bound.buffers.locked_bytes() * 128, 1000000000U);
  EXPECT_GE(bound.buffers.stack_bytes(0, 0), 8192U);
  options_.node->affinity = options_.node->cpuset;
  EXPECT_EQ(outcome(profile("PAPI_L2_TCM", Callgraph::kDwarf)), "kernel PAPI_L2_TCM");
  options_.node->page_bytes = 65536;
  EXPECT_EQ(outcome(profile("PAPI_L2_TCM")), "kernel PAPI_L2_TCM");
  EXPECT_EQ(outcome(profile("PAPI_L2_TCM", Callgraph::kDwarf)), "timer task-clock stacks");
}

TEST_F(LargeNode, AProgramThatTheTimerCannotEnterGetsSmallRings) {
  options_.node = made_up_node(256, 128, 2048);
  EXPECT_EQ(outcome(profile("task-clock")), "timer task-clock");
  program_.is_static = true;
  EXPECT_EQ(outcome(profile("task-clock")), "kernel task-clock");
}

TEST_F(Planner, SixtyFourPresetsGoToTheKernelToMultiplex) {
  const EventTable table = EventTable::load_installed();
  Strings names;
  for (size_t i = 0; i < 64; ++i) names.push_back(table.presets().at(i).name);
  const Plan many = plan(join(names, " "));
  EXPECT_EQ(many.engine, EngineKind::kKernel);
  EXPECT_EQ(many.events.size(), 64U);
  EXPECT_EQ(many.why_engine, "they do not fit");
}

TEST_F(Planner, ANearPresetStandsInUnderItsOwnName) {
  machine_.lacking = {"PAPI_L2_TCM"};
  const Plan near = plan("PAPI_L2_TCM", 1000);
  EXPECT_EQ(near.events.at(0).route.event.name, "PAPI_L2_DCM");
  EXPECT_EQ(near.substitutions().at(0),
            substituted("PAPI_L2_TCM", "PAPI_L2_DCM", "no such preset"));
  // It is never counted twice.
  EXPECT_EQ(plan("PAPI_L2_TCM PAPI_L2_DCM").unavailable_events().at(0).event, "PAPI_L2_TCM");
  options_.fallback = Fallback::kNone;
  EXPECT_TRUE(holds(plan("PAPI_L2_TCM", 1000).refusal.value(), "--fallback=auto"));
}

TEST_F(Planner, CyclesBecomeCpuTimeAtTheEquivalentPeriod) {
  machine_.has_counters = false;
  const Plan timed = plan("PAPI_TOT_CYC", 5000000);
  EXPECT_EQ(timed.events.at(0).route.event.name, "task-clock");
  EXPECT_EQ(timed.events.at(0).threshold, 2000000U);
  // A count of cycles has no such stand-in.
  EXPECT_TRUE(plan("PAPI_TOT_CYC").refusal);
}

TEST_F(Planner, AutoSimulatesOnlyWhereNothingCanBeMeasuredAndAllSimulated) {
  machine_.has_counters = false;
  EXPECT_EQ(plan("PAPI_L2_TCM PAPI_TOT_INS").engine, EngineKind::kSimulated);
  EXPECT_EQ(plan("PAPI_L2_TCM page-faults").engine, EngineKind::kKernel);
  EXPECT_TRUE(plan("PAPI_L2_TCM PAPI_TLB_DM").refusal);
  options_.launcher = "in a batch job";
  EXPECT_TRUE(holds(plan("PAPI_L2_TCM").refusal.value(), "in a batch job"));
}

TEST_F(Planner, AutoNeverSimulatesWhereThereAreCounters) {
  machine_.lacking = {"PAPI_BR_MSP"};
  EXPECT_TRUE(holds(plan("PAPI_BR_MSP").refusal.value(), "--fallback=simulate"));
}

TEST_F(Planner, ASimulatedPlanHoldsNoMeasuredEvent) {
  machine_.lacking = {"PAPI_BR_MSP"};
  options_.fallback = Fallback::kSimulate;
  const Plan simulated = plan("PAPI_BR_MSP PAPI_TOT_CYC page-faults");
  EXPECT_EQ(simulated.engine, EngineKind::kSimulated);
  EXPECT_EQ(simulated.events.size(), 1U);
  EXPECT_EQ(simulated.unavailable_events().size(), 2U);
  EXPECT_EQ(plan("PAPI_TOT_INS").engine, EngineKind::kPapi);
}

TEST_F(Planner, TheTimerTakesOverWherePerfIsDenied) {
  machine_.allows_perf = false;
  EXPECT_EQ(plan("task-clock", 1000000).engine, EngineKind::kTimer);
  EXPECT_EQ(plan("PAPI_TOT_CYC", 5000000).engine, EngineKind::kTimer);
  EXPECT_EQ(plan("page-faults PAPI_TOT_CYC").unavailable_events().at(0).reason, "denied");
}

TEST_F(Planner, ContextSwitchesAvoidACounterThatWouldReadZero) {
  EXPECT_EQ(plan("task-clock context-switches").events.at(1).engine, EngineKind::kTimer);
}

TEST_F(Planner, AProgramWithRegionsTakesTurnsOnTheCounters) {
  program_.links_library = true;
  const Plan shared = plan("PAPI_TOT_CYC io:::read");
  EXPECT_EQ(shared.engine, EngineKind::kKernel);
  EXPECT_EQ(shared.events.at(0).engine, EngineKind::kKernel);
  EXPECT_EQ(shared.events.at(1).engine, EngineKind::kPapi);
  options_.engine = EngineKind::kPapi;
  EXPECT_EQ(plan("PAPI_TOT_CYC").engine, EngineKind::kPapi);
}

TEST_F(Planner, SaysWhereTheEngineCannotSeeIntoTheProgram) {
  program_ = {.path = "/bin/app", .is_static = true};
  EXPECT_TRUE(plan("task-clock", 1000000).caveats.of_kind(CaveatKind::kNote).empty());
  options_.engine = EngineKind::kTimer;
  EXPECT_TRUE(holds(plan("task-clock", 1000000).caveats.of_kind(CaveatKind::kNote).at(0).reason,
                    "app is statically linked"));
  options_.fallback = Fallback::kNone;
  EXPECT_TRUE(holds(plan("task-clock", 1000000).refusal.value(), "app is statically linked"));
}

}  // namespace
}  // namespace pskit
