#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// What is known of a run before it starts. The pid is the caller's.
Execution describe_execution(const std::string& program, std::vector<std::string> arguments,
                             const Machine& machine);

// For a run that no MPI launcher has named.
std::string new_run_id(const std::string& hostname);

}  // namespace pskit
