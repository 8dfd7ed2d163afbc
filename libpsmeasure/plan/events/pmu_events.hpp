// Events that are spelt by their PMU's fields, as in perf: cpu/event=0xc0,umask=0x1/u.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"
#include "libpsmeasure/system/core_pmus.hpp"

namespace pskit {

bool is_pmu_event(std::string_view name);

// It has no route where this machine lacks the PMU, or a field that is no slip of the pen. Throws
// on any other mistake.
Resolution resolve_pmu_event(const EventRequest& request, Domain domain,
                             const std::vector<CorePmu>& pmus);

// "cycles,cpu/event=0xc0,umask=0x1/" holds two.
std::vector<std::string> split_event_list(std::string_view list);

}  // namespace pskit
