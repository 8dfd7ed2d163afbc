#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// What is known of a run before it starts. The pid is the caller's.
Execution describe_execution(const std::string& program, std::vector<std::string> arguments,
                             const Machine& machine);

void set_start(Execution& run, std::chrono::system_clock::time_point start);

// Unique to this process and moment.
std::string new_run_id(const std::string& hostname);

}  // namespace pskit
