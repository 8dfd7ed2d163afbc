#pragma once

#include <functional>

#include "libpsreport/model/profile.hpp"
#include "psprocess/symbols/module_namer.hpp"

namespace pskit::psprocess {

// Makes the names of a profile's variables readable, and names each stack that allocated after the
// innermost line of the user's own code that is no wrapper's. Stacks of one line become one object.
void name_objects(Profile& profile, const OwnCode& own_code,
                  const std::function<ModuleNamer&(const Module&)>& namer_of);

}  // namespace pskit::psprocess
