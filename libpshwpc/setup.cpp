#include "libpshwpc/setup.hpp"

#include <papi.h>
#include <perfmon/pfmlib.h>
#include <unistd.h>

#include "common/environment.hpp"
#include "common/lazy_library.hpp"
#include "libpshwpc/codes.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/events/papi_library.hpp"
#include "libpsmeasure/plan/events/pfm_library.hpp"
#include "libpsmeasure/plan/planner.hpp"
#include "libpsmeasure/record/output/execution.hpp"
#include "libpsmeasure/record/output/reports.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "libpsreport/model/caveat_text.hpp"

namespace pskit::api {
namespace {

// This machine, from inside a program that may have its own use for PAPI.
class HostMachine : public ThisMachine {
 public:
  // PAPI is left as it was found. Its shutdown ends libpfm4 too, which the program may be using.
  ~HostMachine() override {
    if (was_papi_started_ || !papi::is_started()) return;
    LAZY(PAPI, PAPI_shutdown)();
    if (!pfm::absence()) LAZY(PFM, pfm_initialize)();
  }

  // A thread can run only one event set, and that is the program's.
  std::optional<Obstacle> papi_obstacle(const std::vector<std::string>& /*names*/,
                                        Domain /*domain*/) override {
    return Obstacle{"only a PAPI event set can count it, and the library starts none", "use psrun"};
  }

  // So the plan tells whether psrun would simulate.
  const Simulator& simulator() override {
    simulator_ = ThisMachine::simulator();
    simulator_.obstacle.reset();
    return simulator_;
  }

 private:
  Simulator simulator_;
  bool was_papi_started_ = papi::is_started();
};

Config config_of_environment() {
  const ConfigSearch search = ConfigSearch::everywhere();
  Config config =
      read_config(search.find(environment_value("PS_HWPC_CONFIG").value_or("default")), search);
  config.domain = environment_setting("PS_HWPC_DOMAIN", parse_domain).value_or(config.domain);
  if (const auto threshold = environment_setting("PS_HWPC_THRESHOLD", parse_threshold)) {
    set_threshold(config, *threshold, "PS_HWPC_THRESHOLD");
  }
  if (std::exchange(config.callgraph, Callgraph::kNone) != Callgraph::kNone) {
    config.caveats.add(note("This profile has no call stacks: only psrun records them."));
  }
  if (std::exchange(config.records_data, false))
    config.caveats.add(note("This profile has no data objects: only psrun records them."));
  return config;
}

Setup plan_setup() {
  const Config config = config_of_environment();
  PlanOptions options{.is_in_program = true};
  options.fallback =
      environment_setting("PS_HWPC_FALLBACK", parse_fallback).value_or(Fallback::kAuto);
  HostMachine machine;
  const Plan plan = make_plan(config, options, {}, machine);
  const pid_t pid = ::getpid();
  Report blank = blank_report(config, plan);
  blank.execution = describe_execution(executable_of(pid), arguments_of(pid), machine.machine());
  return {plan, ThreadEvents(plan, find_core_pmus()), std::move(blank),
          environment_value("PS_HWPC_FILE").value_or(""),
          environment_setting("PS_HWPC_FORMAT", parse_format).value_or(Format::kXml)};
}

}  // namespace

Setup read_setup() {
  Setup setup = failing_with(PS_ERROR_CONFIG, plan_setup);
  if (setup.plan.refusal) throw CodedError(PS_ERROR_CANNOT_MEASURE, *setup.plan.refusal);
  if (setup.plan.engine == EngineKind::kSimulated) {
    throw CodedError(PS_ERROR_NEEDS_PSRUN,
                     fmt::format("{} must be simulated, since {}, and simulation needs psrun\n"
                                 "fix: psrun --fallback=simulate {}",
                                 setup.blank.method.config, setup.plan.why_engine,
                                 setup.blank.execution.command_line));
  }
  Execution& run = setup.blank.execution;
  if (!run.rank) run.run = new_run_id(run.hostname);
  if (run.rank.value_or(0) == 0) {
    for (const std::string& line : notes_on(setup.blank)) tell(line);
  }
  return setup;
}

}  // namespace pskit::api
