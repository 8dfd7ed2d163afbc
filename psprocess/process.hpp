#pragma once

#include "psprocess/options.hpp"

namespace pskit::psprocess {

// Reads, analyses and writes. Returns false where a budget is broken.
bool process(const Options& options);

}  // namespace pskit::psprocess
