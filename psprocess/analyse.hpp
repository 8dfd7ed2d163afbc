#pragma once

#include "psprocess/analysis/analysis.hpp"
#include "psprocess/inputs/input_files.hpp"
#include "psprocess/options.hpp"

namespace pskit::psprocess {

// Fills `analysis` with all that the options ask for.
void analyse(const std::vector<InputFile>& files, const std::vector<InputFile>& baseline,
             const Options& options, Analysis& analysis);

}  // namespace pskit::psprocess
