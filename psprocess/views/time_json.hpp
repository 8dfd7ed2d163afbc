#pragma once

#include "psprocess/analysis/timed_sum.hpp"
#include "psprocess/analysis/waiting.hpp"
#include "psprocess/views/table_json.hpp"

namespace pskit::psprocess {

// "from" and "to", in seconds.
Json span_json(TimeSpan span);
Json timeline_json(const TimedSum& times);
// "threads" and "waits".
Json waiting_json(const Waiting& waiting);

}  // namespace pskit::psprocess
