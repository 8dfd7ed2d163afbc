/* How events share a limited number of counters. */
#include "shim.h"

static long counters(void) { return number_in("PMU_SHIM_COUNTERS", INT32_MAX); }

bool has_room_in_group(const struct event* leader) {
  const bool skips_disabled =
      getenv("PMU_SHIM_DRIVER") == NULL || is_set_to("PMU_SHIM_DRIVER", "x86");
  long members = 0;
  for (const struct event* other = events; other < events + descriptor_end; ++other) {
    if (other->id == 0 || other->leader != leader->id || !other->is_hardware) continue;
    if (other->id == leader->id || !(skips_disabled && other->is_disabled)) ++members;
  }
  return members < counters();
}

/* Of the time. Pinned events come first, and the others take turns on what is left. */
static double share_of(const struct event* event) {
  long in_group = 0;
  long pinned = 0;
  long flexible = 0;
  for (const struct event* other = events; other < events + descriptor_end; ++other) {
    if (other->id == 0 || !other->is_hardware || other->tid != event->tid) continue;
    if (other->cpu != event->cpu && other->cpu >= 0 && event->cpu >= 0) continue;
    if (other->leader == event->leader) ++in_group;
    ++*(other->is_pinned ? &pinned : &flexible);
  }
  const long available = counters() - number_in("PMU_SHIM_PINNED", 0);
  if (event->is_pinned) return pinned <= available ? 1 : 0;
  if (in_group > available - pinned) return 0;
  /* Samples cannot be thinned out to match. */
  if (event->is_sampling || flexible <= available - pinned) return 1;
  return (double)(available - pinned) / (double)flexible;
}

ssize_t schedule(const struct event* event, uint64_t* reading, ssize_t size) {
  const double share = share_of(event);
  if (share == 1) return size;
  if (event->is_pinned) return 0;
  const bool is_group = (event->read_format & PERF_FORMAT_GROUP) != 0;
  const uint64_t members = is_group ? reading[0] : 0;
  if (!is_group) reading[0] = (uint64_t)((double)reading[0] * share);
  uint64_t* field = reading + 1;
  if ((event->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) != 0) ++field;
  if ((event->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) != 0) {
    *field = (uint64_t)((double)*field * share);
    ++field;
  }
  const uint64_t rest = (uint64_t)(reading + size / 8 - field);
  for (uint64_t i = 0; i < members; ++i, field += rest / members)
    *field = (uint64_t)((double)*field * share);
  return size;
}
