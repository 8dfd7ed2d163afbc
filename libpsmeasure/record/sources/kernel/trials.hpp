// Tries events on the calling thread, as a run will open them on the program.
#pragma once

#include <optional>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/system/core_pmus.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit {

// Why the kernel refuses the event on a kind of core that should have it.
std::optional<Obstacle> opening_obstacle(const Encoding& encoding, Mode mode,
                                         const std::vector<CorePmu>& pmus);

// Whether the events get a turn on the counters as one group. To open is not enough: the kernel
// checks a group against all the counters, though a watchdog or a site's monitor may have some
// pinned. It takes microseconds to succeed, and up to 50 ms of CPU time to fail.
bool group_runs(const std::vector<Encoding>& group, const std::vector<CorePmu>& pmus);

}  // namespace pskit
