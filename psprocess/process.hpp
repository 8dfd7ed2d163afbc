#pragma once

#include "psprocess/options.hpp"

namespace pskit::psprocess {

// Reads, merges, names and writes.
void process(const Options& options);

}  // namespace pskit::psprocess
