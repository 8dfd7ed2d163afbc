// The simulated engine: our own Valgrind tool, or callgrind where that was not built.
#pragma once

#include <memory>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/regions/clients.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// The one that is installed, unless PS_HWPC_SIMULATOR chooses.
Simulator describe_simulator();
std::unique_ptr<Source> make_simulated_source(const Plan& plan, Clients& clients);

// Its counters are in the order of SimulatorCounter.
Simulator describe_own_tool();
Simulator describe_callgrind();
std::unique_ptr<Source> make_tool_source(const Plan& plan, Clients& clients);
std::unique_ptr<Source> make_callgrind_source(const Plan& plan, Clients& clients);

// Puts `valgrind`, a command with its tool's options, before the program's.
void run_under_valgrind(std::vector<std::string> valgrind, const ProgramFacts& program,
                        Launch& launch);

}  // namespace pskit
