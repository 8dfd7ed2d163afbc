#include "common/console.hpp"
#include "libpsmeasure/plan/events/versions.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "psrun/child.hpp"
#include "psrun/job.hpp"
#include "psrun/plan_text.hpp"
#include "psrun/program.hpp"
#include "psrun/setup.hpp"

namespace pskit::psrun {
namespace {

void explain(const Options& options) {
  ThisMachine machine;
  const Config config = load_config(options);
  const Plan plan =
      plan_run(config, options, program_of(options), node_for(config, options), machine);
  print_output(explanation(config, plan));
  if (plan.refusal) fail("{}", *plan.refusal);
}

Ending dispatch(const std::vector<std::string>& arguments) {
  Inheritance inheritance;
  const Options options = parse_options(arguments);
  if (options.action == Action::kMeasure) return run_job(options, inheritance);
  if (options.action == Action::kHelp) print_output(help_text());
  if (options.action == Action::kVersion) print_output(version_text("psrun"));
  if (options.action == Action::kExplain) explain(options);
  if (options.action == Action::kList) {
    ThisMachine machine;
    print_output(preset_list(options, machine));
  }
  if (options.action == Action::kRunUnmeasured) {
    const Launch launch{program_of(options), options.command, inheritance.environment()};
    if (!options.is_quiet) print_message("psrun", "PS_HWPC=off, so nothing is measured");
    throw CannotExecute(launch.path, execute(launch, inheritance));
  }
  return {};
}

}  // namespace
}  // namespace pskit::psrun

int main(int argc, char** argv) {
  using namespace pskit::psrun;
  try {
    const Ending ending = dispatch({argv + 1, argv + argc});
    if (ending.signal) take_default_action(*ending.signal);
    // The first process of a container cannot be killed by its own signal.
    return ending.signal ? 128 + *ending.signal : ending.status;
  } catch (const CannotExecute& error) {
    pskit::print_message("psrun", error.what());
    return error.status();
  } catch (const std::exception& error) {
    pskit::print_failure("psrun", error);
    return kOwnFailure;
  }
}
