#pragma once

#include <memory>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// The wall clock of a running process, from /proc alone. It has no perf events and no agent, so it
// lists the threads itself, and never learns where they run.
std::unique_ptr<Source> make_watching_source(const Plan& plan);

}  // namespace pskit
