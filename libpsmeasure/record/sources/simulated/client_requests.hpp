// Valgrind's client requests, where its header was there to build with.
#pragma once

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#endif

namespace pskit {

#ifdef CALLGRIND_DUMP_STATS_AT
inline bool is_being_simulated() { return RUNNING_ON_VALGRIND != 0; }
inline bool dump_thread_counts(const char* label) {
  CALLGRIND_DUMP_STATS_AT(label);
  return true;
}
#else
inline bool is_being_simulated() { return false; }
inline bool dump_thread_counts(const char* /*label*/) { return false; }
#endif

}  // namespace pskit
