#include "psrun/job.hpp"

#include <unistd.h>

#include "common/text.hpp"
#include "libpsmeasure/record/output/execution.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsmeasure/system/process_info.hpp"
#include "psrun/child.hpp"
#include "psrun/measurement.hpp"
#include "psrun/program.hpp"
#include "psrun/running_process.hpp"
#include "psrun/setup.hpp"
#include "psrun/summary.hpp"

namespace pskit::psrun {
namespace {

Execution describe_run(const Options& options, const std::string& program, const Machine& machine) {
  Execution run = describe_execution(
      program, options.pid ? arguments_of(*options.pid) : options.command, machine);
  if (options.records_md5) run.md5 = md5_of(program);
  return run;
}

// The first run that fails decides the status.
void note_outcome(const Progress& progress, Ending& ending) {
  if (ending.status == 0) ending.status = progress.exit_status.value_or(0);
  ending.signal = progress.signal;
}

}  // namespace

std::string program_of(const Options& options) {
  if (!options.pid) return options.command.empty() ? "" : find_program(options.command.front());
  const pid_t pid = *options.pid;
  if (!is_alive(pid)) fail("--pid: there is no process {}", pid);
  const std::string owner = status_field(pid, "Tgid");
  if (owner != std::to_string(pid)) fail("--pid: {} is a thread; give its process, {}", pid, owner);
  const std::string executable = executable_of(pid);
  return executable.empty() ? name_of_task(pid, pid) : executable;
}

Ending run_job(const Options& options, Inheritance& inheritance) {
  const Config config = load_config(options);
  const std::string program = program_of(options);
  ThisMachine machine;
  const Plan plan = plan_run(config, options, program, machine);
  if (plan.refusal) fail("{}", *plan.refusal);

  Execution run = describe_run(options, program, machine.machine());
  const ReportNames names(options.output, options.format, options.scope.split, run.rank);
  ReportStore store(options, names);
  Notices notices(options, run);
  const Measurement::Context context{options, inheritance.signals(), store, notices};
  store.check(run, {config.path, program});
  notices.before_run(blank_report(config, plan));

  Ending ending;
  for (unsigned made = 0; made < options.repeat; ++made) {
    if (!run.rank) run.run = new_run_id(run.hostname);
    Session session(config, plan);
    std::unique_ptr<Subject> subject;
    if (options.pid) {
      subject = std::make_unique<RunningProcess>(*options.pid, options.duration_seconds);
    } else {
      Launch launch{program, options.command, inheritance.environment()};
      session.prepare(launch);
      subject = std::make_unique<Child>(launch, inheritance, options.scope.includes_children);
    }
    Measurement measurement(context, session, *subject, run);
    note_outcome(measurement.run(), ending);
    if (ending.signal || measurement.was_told_to_end()) break;
    if (made + 1 < options.repeat) store.checkpoint({});
  }

  store.finish();
  if (options.prints_summary) print_summary(store.report_files(), options.format, inheritance);
  notices.after_runs(store, names, run);
  if (ending.status == 0 && store.has_failed()) ending.status = kOwnFailure;
  return ending;
}

}  // namespace pskit::psrun
