// What --explain and --list print.
#pragma once

#include <string>

#include "libpshwpc/plan/capabilities.hpp"
#include "libpshwpc/plan/plan.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

std::string explanation(const Config& config, const Plan& plan);

std::string preset_list(const Options& options, Capabilities& capabilities);

}  // namespace pskit::psrun
