// From options to a plan. Nothing here runs the program or writes a file.
#pragma once

#include <string>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/config/config_search.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

ConfigSearch config_search(const Options& options);

// With the overrides of flags and variables.
Config load_config(const Options& options);

// Empty where the run needs no buffers.
std::optional<Node> node_for(const Config& config, const Options& options);

// `program` is the executable's path, or empty where there is none.
Plan plan_run(const Config& config, const Options& options, const std::string& program,
              const std::optional<Node>& node, Capabilities& capabilities);

}  // namespace pskit::psrun
