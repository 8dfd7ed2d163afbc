// Tells the user's own code from that of the system and of the language's library.
#pragma once

#include <functional>
#include <string_view>

#include "libpsreport/model/profile.hpp"
#include "psprocess/symbols/module_namer.hpp"

namespace pskit::psprocess {

bool is_own_code(std::string_view module, std::string_view function, std::string_view file);

// Of a named profile. Each stack becomes one frame: the innermost line of the user's own code, else
// the innermost of its functions, else the sampled code.
Profile at_own_code(Profile profile, const std::function<ModuleNamer&(const Module&)>& namer_of);

}  // namespace pskit::psprocess
