#pragma once

#include "libpsreport/model/profile.hpp"
#include "psprocess/symbols/symbolizer.hpp"

namespace pskit::psprocess {

// Makes each function of a named profile one, under the name that its source gives it. A part that
// its own function calls, directly or through OpenMP's runtime, takes that caller's place on the
// stack, and Python's interpreter loop is the body of the Python function that it runs.
//
// Only a binary tells whose a nameless OpenMP body is. With no `symbolizer` they stay apart.
void fold_functions(Profile& profile, Symbolizer* symbolizer);

}  // namespace pskit::psprocess
