#pragma once

#include "psrun/inheritance.hpp"
#include "psrun/options.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// How psrun itself should end.
struct Ending {
  int status = 0;
  std::optional<int> signal{};
};

// The executable that the options name, by command or by --pid; empty where they name none.
std::string program_of(const Options& options);

// Plans, checks all that can be checked beforehand, makes each run, and says what came of them.
Ending run_job(const Options& options, Inheritance& inheritance);

}  // namespace pskit::psrun
