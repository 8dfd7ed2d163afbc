#include "psrun/job.hpp"

#include <unistd.h>

#include <filesystem>
#include <list>

#include "common/text.hpp"
#include "libpsmeasure/record/output/execution.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsmeasure/system/proc_paths.hpp"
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

Plan accepted_plan(const Config& config, const Options& options, const std::string& program,
                   const std::optional<Node>& node, ThisMachine& machine) {
  Plan plan = plan_run(config, options, program, node, machine);
  if (plan.refusal) fail("{}", *plan.refusal);
  return plan;
}

// One program's runs, and their reports.
struct Series {
  Series(Options own_options, const Config& config, ThisMachine& machine)
      : options(std::move(own_options)),
        program(program_of(options)),
        node(node_for(config, options)),
        plan(accepted_plan(config, options, program, node, machine)),
        run(describe_run(options, program, machine.machine())),
        names(options.output, options.format, options.scope.split, run.rank),
        store(options, names) {}
  Series(const Series&) = delete;
  Series& operator=(const Series&) = delete;

  const Options options;
  const std::string program;
  std::optional<Node> node;
  Plan plan;
  Execution run;
  const ReportNames names;
  ReportStore store;
};

// With --against, the old program and then the new one, each with a folder of its own.
std::vector<Options> options_of_each_series(const Options& options) {
  if (!options.against) return {options};
  std::vector<Options> sides(2, options);
  sides[0].command.front() = *options.against;
  sides[0].output += kBaselineFolder;
  sides[1].output += kCurrentFolder;
  return sides;
}

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("cannot make the folder {}: {}; choose another -o", path, error.message());
}

// Returns whether further runs may follow.
bool run_once(Series& series, const Config& config, Inheritance& inheritance, Notices& notices,
              Ending& ending) {
  const Options& options = series.options;
  if (!series.run.rank) series.run.run = new_run_id(series.run.hostname);
  Session session(config, series.plan);
  std::unique_ptr<Subject> subject;
  if (options.pid) {
    std::optional<double> seconds = options.duration_seconds;
    if (seconds) *seconds += options.delay_seconds.value_or(0);
    subject = std::make_unique<RunningProcess>(*options.pid, seconds);
  } else {
    Launch launch{series.program, options.command, inheritance.environment()};
    session.prepare(launch);
    subject = std::make_unique<Child>(launch, inheritance, options.scope.includes_children);
  }
  Measurement measurement({options, inheritance.signals(), series.store, notices}, session,
                          *subject, series.run);
  note_outcome(measurement.run(), ending);
  return !ending.signal && !measurement.was_told_to_end();
}

// Other profilers may hold memory that the plan counted on. That shows before the program starts.
bool run_within_room(Series& series, const Config& config, ThisMachine& machine,
                     Inheritance& inheritance, Notices& notices, Ending& ending) {
  for (;;) {
    try {
      return run_once(series, config, inheritance, notices, ending);
    } catch (const OutOfRoom& lack) {
      const BufferSizes& refused = series.plan.buffers;
      if (!series.node || refused.cpus.empty()) throw;
      if (lack.resource() == OutOfRoom::Of::kDescriptors) {
        series.node->refused_descriptors = refused.descriptors;
      } else {
        series.node->refused_bytes = refused.locked_bytes();
      }
      series.plan = accepted_plan(config, series.options, series.program, series.node, machine);
      notices.before_run(blank_report(config, series.plan));
    }
  }
}

}  // namespace

std::string program_of(const Options& options) {
  if (!options.pid) return options.command.empty() ? "" : find_program(options.command.front());
  const pid_t pid = *options.pid;
  if (!is_alive(pid)) fail("--pid: there is no process {}", pid);
  const pid_t owner =
      id_of_listed(parse_integer<pid_t>(status_field(pid, "Tgid")).value_or(pid)).value_or(pid);
  if (owner != pid) fail("--pid: {} is a thread; give its process, {}", pid, owner);
  const std::string executable = executable_of(pid);
  return executable.empty() ? name_of_task(pid, pid) : executable;
}

Ending run_job(const Options& options, Inheritance& inheritance) {
  const Config config = load_config(options);
  ThisMachine machine;
  std::list<Series> all;
  for (Options& own : options_of_each_series(options))
    all.emplace_back(std::move(own), config, machine);
  const Series& last = all.back();
  Notices notices(options, last.run);
  for (const Series& series : all) {
    if (options.against) make_folder(series.options.output);
    series.store.check(series.run, {config.path, series.program});
  }
  for (const Series& series : all) notices.before_run(blank_report(config, series.plan));

  Ending ending;
  bool goes_on = true;
  for (unsigned made = 0; goes_on && made < options.repeat; ++made) {
    for (Series& series : all) {
      goes_on = goes_on && run_within_room(series, config, machine, inheritance, notices, ending);
      if (goes_on && made + 1 < options.repeat) series.store.checkpoint({});
    }
  }

  for (Series& series : all) {
    series.store.finish();
    if (ending.status == 0 && series.store.has_failed()) ending.status = kOwnFailure;
  }
  if (options.prints_summary) print_summary(last.store.report_files(), options.format, inheritance);
  notices.after_runs(last.store, last.names, last.run);
  return ending;
}

}  // namespace pskit::psrun
