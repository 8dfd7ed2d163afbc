#pragma once

#include "psprocess/options.hpp"

namespace pskit::psprocess {

// Reads, analyses and writes. Returns the exit status that the budget calls for.
int process(Options options);

}  // namespace pskit::psprocess
