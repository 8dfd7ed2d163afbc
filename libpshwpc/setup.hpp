#pragma once

#include <string>
#include <vector>

#include "libpsmeasure/record/output/format.hpp"
#include "libpsmeasure/record/sources/regions/thread_events.hpp"

namespace pskit::api {

// What the environment asks the library itself to measure, planned by psrun's rules.
struct Setup {
  Plan plan;
  ThreadEvents events;
  Report blank;  // with the execution of the process that made it
  std::string output;
  Format format;
};

// Announces what it replaces or leaves out. Throws a CodedError.
Setup read_setup();

}  // namespace pskit::api
