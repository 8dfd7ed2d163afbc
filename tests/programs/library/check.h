#ifndef CHECK_H
#define CHECK_H

#include <pshwpc.h>
#include <stdio.h>
#include <stdlib.h>

#include "../work.h"

#define EXPECT(call, wanted)                                                             \
  do {                                                                                   \
    const long got = (long)(call);                                                       \
    if (got != (long)(wanted)) {                                                         \
      fprintf(stderr, "line %d: %s gives %ld, not %s\n", __LINE__, #call, got, #wanted); \
      _exit(99);                                                                         \
    }                                                                                    \
  } while (0)
#define OK(call) EXPECT(call, 0)

/* Like touch_pages, but with no fault in a sanitizer's own memory. */
__attribute__((no_sanitize("address", "thread"))) static inline void take_faults(long count) {
  const long page = sysconf(_SC_PAGESIZE);
  volatile char* pages = fresh_pages(count);
  for (long i = 0; i < count; ++i) pages[i * page] = 1;
}

static inline void fault_in_region(const char* name, long count) {
  OK(ps_hwpc_region_begin(name));
  take_faults(count);
  OK(ps_hwpc_region_end(name));
}

#endif
