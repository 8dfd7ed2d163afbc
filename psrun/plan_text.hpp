// What --explain and --list print.
#pragma once

#include <string>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

std::string explanation(const Config& config, const Plan& plan);

std::string preset_list(const Options& options, Capabilities& capabilities);

}  // namespace pskit::psrun
