#pragma once

#include <string>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/config/config_search.hpp"

namespace pskit {

// Reads a config and all that it includes. Whatever is not understood is an error that names the
// file, the line, the cause and the fix. Event names are checked later, against the machine, and
// a missing threshold too, since an option can give it.
Config read_config(const std::string& path, const ConfigSearch& search);

}  // namespace pskit
