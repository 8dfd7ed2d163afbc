#include "psrun/setup.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/planner.hpp"
#include "libpsmeasure/record/sources/regions/guests.hpp"
#include "libpsmeasure/record/sources/simulated/valgrind_limits.hpp"
#include "libpsmeasure/record/sources/timer/timer_engine.hpp"
#include "libpsmeasure/system/launcher.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit::psrun {
namespace {

bool takes_threshold(const Config& config) {
  return config.mode == Mode::kProfile && config.events.size() == 1;
}

Config read_named_config(const Options& options) {
  const ConfigSearch search = config_search(options);
  Config config = read_config(search.find(options.config), search);
  if (options.threshold && config.mode == Mode::kCount) {
    fail("-t sets a profile's threshold, but {} counts; add -c profile, or name an event with -e",
         base_name(config.path));
  }
  if (options.threshold && !takes_threshold(config)) {
    fail("-t fits a profile of one event, but {} has {}; set their thresholds in the file",
         base_name(config.path), config.events.size());
  }
  const auto threshold = options.threshold ? options.threshold : options.ambient_threshold;
  if (threshold && takes_threshold(config)) {
    config.events.front().threshold = threshold;
    config.events.front().origin = options.threshold ? "-t" : "PS_HWPC_THRESHOLD";
  }
  return config;
}

std::optional<std::string> split_flag(const Options& options) {
  if (options.scope.split == Split::kNone) return std::nullopt;
  return options.scope.split == Split::kByProcess ? "-f" : "-p";
}

std::optional<std::string> why_one_engine(const Options& options, const std::string& program) {
  if (const auto flag = split_flag(options)) return *flag + " divides the run";
  if (!options.scope.includes_children) return "--no-inherit leaves children out";
  if (gains_privileges(program)) return "the program gains privileges";
  return std::nullopt;
}

std::optional<std::string> simulation_veto(const Config& config, const Options& options,
                                           const std::string& program) {
  if (mpi_rank()) return "under an MPI launcher";
  if (const auto variable = batch_job_variable()) return "in a batch job: " + *variable + " is set";
  if (const auto flag = split_flag(options)) return "with " + *flag;
  if (!options.snapshot_signals.empty()) return "with -S";
  if (config.callgraph != Callgraph::kNone) return "with -g";
  if (options.resource_seconds) return "with --resource";
  if (const auto unsupported = unsupported_instruction_set(program)) {
    return fmt::format("for a program built for {}, which Valgrind cannot run", *unsupported);
  }
  return std::nullopt;
}

void note_limits_of_simulation(const Options& options, const std::string& program, Plan& plan) {
  if (options.resource_seconds) {
    plan.refusal = "a resource report of a simulated run would describe Valgrind; leave one out";
  }
  if (gains_privileges(program)) plan.refusal = "Valgrind cannot run a setuid or setgid program";
  if (options.scope.split == Split::kByThread) {
    plan.notes.emplace_back("A simulated run has one report for each process, not each thread.");
  }
  if (!options.snapshot_signals.empty()) {
    plan.notes.emplace_back("-S writes nothing: Valgrind holds the counts until the end.");
  }
}

// An engine can work on this machine, and still be blind to this program.
void note_blindness(const Options& options, const std::string& program, Plan& plan) {
  const bool needs_agent = plan.engine == EngineKind::kTimer &&
                           (plan.mode == Mode::kProfile || options.scope.split != Split::kNone);
  std::optional<std::string> obstacle;
  if (needs_agent) {
    obstacle = why_agent_cannot_load(program);
  } else if (plan.engine == EngineKind::kKernel && !options.pid && gains_privileges(program)) {
    obstacle = "is setuid, setgid or has capabilities";
  }
  if (!obstacle) return;
  const std::string cause = fmt::format("{} {}, so the {} engine cannot see into it",
                                        base_name(program), *obstacle, name_of(plan.engine));
  if (options.fallback == Fallback::kNone) {
    plan.refusal = cause + "\nfix: measure a plain, dynamically linked copy";
  } else {
    plan.notes.push_back(cause + "; measure a plain, dynamically linked copy.");
  }
}

}  // namespace

ConfigSearch config_search(const Options& options) {
  return options.installed_presets_only ? ConfigSearch::installed_only()
                                        : ConfigSearch::everywhere();
}

Config load_config(const Options& options) {
  Config config;
  if (options.resources_only) {
    config.event_class = "null";
  } else if (options.events.empty()) {
    config = read_named_config(options);
  } else {
    config = config_from_events(options.events, options.threshold, "-e");
  }
  config.domain = options.domain.value_or(config.domain);
  config.callgraph = options.callgraph.value_or(config.callgraph);
  if (config.callgraph != Callgraph::kNone && config.mode == Mode::kCount) {
    fail("-g records the stacks of samples, but this run counts; use -c profile, or -e with -t");
  }
  return config;
}

Plan plan_run(const Config& config, const Options& options, const std::string& program,
              Capabilities& capabilities) {
  const PlanOptions plan_options{options.engine, options.fallback, why_one_engine(options, program),
                                 options.pid.has_value(),
                                 [&] { return simulation_veto(config, options, program); }};
  if (options.engine == EngineKind::kPapi && plan_options.needs_one_engine) {
    fail("the papi engine gives one sum for a whole process tree, but {}; leave out --engine",
         *plan_options.needs_one_engine);
  }
  Plan plan = make_plan(config, plan_options, capabilities);
  if (plan.refusal) return plan;
  if (!options.engine && links_library(program)) share_counters_with_regions(plan);
  if (plan.engine == EngineKind::kSimulated) note_limits_of_simulation(options, program, plan);
  note_blindness(options, program, plan);
  if (options.ambient_threshold && !options.resources_only && !takes_threshold(config)) {
    plan.notes.emplace_back("PS_HWPC_THRESHOLD is unused: it fits only a profile of one event.");
  }
  return plan;
}

}  // namespace pskit::psrun
