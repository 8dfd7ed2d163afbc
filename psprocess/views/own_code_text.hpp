#pragma once

#include "psprocess/analysis/part.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// "MPI_Allreduce at ddot.cpp:79": each library function by the line of own code that calls it.
std::string library_calls_text(const Part& part, const Style& style);

// What counted as own code, and what could be credited to none.
std::vector<std::string> own_code_notes(const Part& part, bool is_credited);

}  // namespace pskit::psprocess
