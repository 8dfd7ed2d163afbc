#pragma once

#include <string>

#include "psprocess/analysis/analysis.hpp"

namespace pskit::psprocess {

// Of all the notes and advice, the one that most limits what the numbers show; or empty.
std::string main_caveat(const Analysis& analysis);

}  // namespace pskit::psprocess
