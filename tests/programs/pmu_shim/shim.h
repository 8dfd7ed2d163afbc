/* A preload that gives the tests a made-up machine, and holds the tools to the kernel's rules for
 * it. Hardware events are counted by software ones, so their values and samples are real.
 *
 * PMU_SHIM             none: the kernel has no hardware events. fake: it has them all.
 *
 * The PMU (events.c, counters.c):
 * PMU_SHIM_MAP         What counts an event: TYPE:CONFIG=faults|time|nothing|absent, with commas
 *                      between. Otherwise cycles and instructions are time, and the rest faults.
 * PMU_SHIM_COUNTERS    How many it has. A larger group is refused, and other events take turns.
 *                      Only what is read is scaled, not samples or threads' final readings.
 * PMU_SHIM_PINNED      How many of those others hold. A group that needs them opens, and never
 *                      runs.
 * PMU_SHIM_DRIVER      x86, the default, leaves disabled members out when it checks a group's
 *                      size. arm does not, and ignores precise_ip. apple also demands
 *                      exclude_guest.
 * PMU_SHIM_PRECISE     The highest precise_ip; 0 by default.
 * PMU_SHIM_PRECISE_FOR The only configs that can be precise, with commas between.
 * PMU_SHIM_KERNEL      A version, such as 4.18. What came later is refused.
 * PMU_SHIM_LOG         A file that gets a line for each event that opens.
 *
 * The CPUs (cpus.c):
 * PMU_SHIM_CPUS        How many are online.
 * PMU_SHIM_CPUSET      Those that a process may ask for, such as 0-127; all by default.
 * PMU_SHIM_AFFINITY    Those that it starts with; the cpuset by default.
 *
 * Rings (locked_memory.c):
 * PMU_SHIM_MEMLOCK_KB  RLIMIT_MEMLOCK. The real limit stays, for the rings of real CPUs.
 * PMU_SHIM_LEDGER      A file through which processes share perf_event_mlock_kb. With it, rings
 *                      are charged as for an ordinary user. Its first line is the peak, in KB.
 *
 * Descriptions (files.c, libpfm.c):
 * PMU_SHIM_ROOT        A folder whose proc/ and sys/ hide the real files of the same names.
 * LIBPFM_FORCE_PMU     libpfm4's own; an Intel model also gets ix86arch, as the real CPU has.
 *                      With "unknown", it knows no PMU. */
#ifndef PMU_SHIM_H
#define PMU_SHIM_H

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

/* The function that this one hides. */
#define NEXT(name)                                    \
  ({                                                  \
    static __typeof__(name)* next;                    \
    if (next == NULL) next = dlsym(RTLD_NEXT, #name); \
    next;                                             \
  })

static inline long number_in(const char* variable, long otherwise) {
  const char* text = getenv(variable);
  return text != NULL ? strtol(text, NULL, 0) : otherwise;
}

static inline bool is_set_to(const char* variable, const char* value) {
  const char* text = getenv(variable);
  return text != NULL && strcmp(text, value) == 0;
}

#pragma GCC visibility push(hidden)

enum { MAX_DESCRIPTORS = 65536 };

/* An open event, as it was asked for. */
struct event {
  uint64_t id; /* 0 where the descriptor is no event */
  uint64_t leader;
  uint64_t read_format;
  pid_t tid;
  int cpu;
  bool is_hardware, is_sampling, is_pinned, is_disabled;
  bool is_idle; /* it is on a made-up CPU, where nothing runs */
};

/* By descriptor; those from `descriptor_end` on are unused. */
extern struct event events[MAX_DESCRIPTORS];
extern int descriptor_end;
/* Whether an event has asked for final readings, which come even from idle CPUs. */
extern bool awaits_final_readings;

/* Null where it is no event. */
struct event* event_at(int fd);
bool has_room_in_group(const struct event* leader);
/* Makes a reading what the counters would have allowed. Returns its new size. */
ssize_t schedule(const struct event* event, uint64_t* reading, ssize_t size);

/* The real CPU that stands for a made-up one. -1 where nothing runs on that. */
int real_cpu(int cpu);
int first_real_cpu(void);

#pragma GCC visibility pop

#endif
