#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/regions/clients.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// Valgrind, as the planner sees it.
Simulator describe_simulator(const Machine& machine);

// Runs the program under Valgrind's callgrind, which counts at every instruction.
std::unique_ptr<Source> make_simulated_source(const Plan& plan, Clients& clients);

}  // namespace pskit
