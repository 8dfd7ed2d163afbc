#pragma once

#include "psprocess/summary/summary.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// Leaves out what there is no room for, so that it has at most 12 lines, its heading included.
void fit_summary(std::vector<Sentence>& sentences, const Style& style);

std::string summary_text(const std::vector<Sentence>& sentences, const Style& style);

}  // namespace pskit::psprocess
