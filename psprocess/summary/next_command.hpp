#pragma once

#include <string>

#include "psprocess/summary/evidence.hpp"
#include "psprocess/summary/wording.hpp"

namespace pskit::psprocess {

// "To see its source: psprocess --annotate=solve out.xml"; or empty. `lead` is null for counts.
std::string next_command(const Evidence* lead, const Wording& wording);

}  // namespace pskit::psprocess
