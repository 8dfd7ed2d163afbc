// Which raw event codes hold on a CPU.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/execution.hpp"

namespace pskit {

// The names under which share/xml/data/events.xml knows this CPU: its line, such as "intel"; its
// generation, "icelake"; and "skylake+" and so on for that generation and each one before it. A CPU
// that is newer than the table has no generation, since raw codes change their meaning.
// libpfm4's name for the CPU decides where the table has it.
std::vector<std::string> cpu_kinds(const std::string& pfm_pmu_name, const Machine& machine);

}  // namespace pskit
