#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/engine.hpp"

namespace pskit {

// Needs no permission at all. It samples one clock through an agent preloaded into the program, and
// counts what getrusage() gives. Waiting threads are sampled from outside, so no sleep is cut
// short.
std::unique_ptr<Engine> make_timer_engine(const std::vector<PlannedEvent>& events, Mode mode,
                                          Scope scope);

// Why the agent cannot be loaded into this executable: "is statically linked".
std::optional<std::string> why_agent_cannot_load(const std::string& executable);

}  // namespace pskit
