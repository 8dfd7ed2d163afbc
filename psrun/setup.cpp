#include "psrun/setup.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsmeasure/plan/config/config_reader.hpp"
#include "libpsmeasure/plan/planner.hpp"
#include "libpsmeasure/record/this_machine.hpp"
#include "libpsmeasure/system/launcher.hpp"

namespace pskit::psrun {
namespace {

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
  if (options.threshold) set_threshold(config, *options.threshold, "-t");
  return config;
}

std::optional<std::string> launcher() {
  if (mpi_rank()) return "under an MPI launcher";
  if (const auto variable = batch_job_variable()) return "in a batch job: " + *variable + " is set";
  return std::nullopt;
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
  const bool has_own_threshold = options.threshold && takes_threshold(config);
  if (options.ambient_threshold && !options.resources_only && !has_own_threshold) {
    set_threshold(config, *options.ambient_threshold, "PS_HWPC_THRESHOLD");
  }
  config.domain = options.domain.value_or(config.domain);
  config.callgraph = options.callgraph.value_or(config.callgraph);
  if (config.callgraph != Callgraph::kNone && config.mode == Mode::kCount) {
    fail("-g records the stacks of samples, but this run counts; use -c profile, or -e with -t");
  }
  config.records_data = config.records_data || options.records_data;
  if (config.records_data && config.mode == Mode::kCount) {
    fail("--data records what samples touch, but this run counts; use -c profile, or -e with -t");
  }
  return config;
}

std::optional<Node> node_for(const Config& config, const Options& options) {
  if (config.mode == Mode::kCount && options.scope.split == Split::kNone) return std::nullopt;
  return options.pid ? whole_node() : this_node();
}

Plan plan_run(const Config& config, const Options& options, const std::string& program,
              const std::optional<Node>& node, Capabilities& capabilities) {
  const PlanOptions asked{.engine = options.engine,
                          .fallback = options.fallback,
                          .scope = options.scope,
                          .is_attaching = options.pid.has_value(),
                          .reports_on_signal = !options.snapshot_signals.empty(),
                          .reports_resources = options.resource_seconds.has_value(),
                          .launcher = launcher(),
                          .caches = options.caches,
                          .node = node};
  return make_plan(config, asked, examine_program(program), capabilities);
}

}  // namespace pskit::psrun
