// Finds whose code each sample is, and which line of the user's led to it.
#pragma once

#include "libpsreport/model/profile.hpp"
#include "psprocess/symbols/symbolizer.hpp"

namespace pskit::psprocess {

// What the samples of a thread that waits in OpenMP's runtime are a call of.
inline constexpr const char* kOpenMpRuntimeName = "[OpenMP runtime]";

struct Crediting {
  // Each stack then ends at its innermost line of own code. One that has none stays as it is.
  bool ends_at_own_code = false;
  // That line is then of the inlined function that holds it, as with --inline.
  bool names_inlined_function = false;
  // Reading a function's inlined calls is slow. So one with less than this share of the samples,
  // callees included, goes by its symbol alone, and has no lines.
  double least_share = 0;
};

// Gives each sample of a named profile its category, and its call.
//
// A sample is own if its innermost function is, whatever has been inlined into that. Otherwise it
// is MPI's if MPI is anywhere between it and the own code; the OpenMP runtime's if that has called
// only the C library or the kernel; and else that of its innermost frame.
void credit(Profile& profile, Symbolizer& symbolizer, Crediting how);

// One that is credited as the profile would be, with stacks that end at own code and this least
// share. It is smaller, since the samples of a light function are all at one of its addresses.
Profile copy_to_credit(const Profile& profile, double least_share);

}  // namespace pskit::psprocess
