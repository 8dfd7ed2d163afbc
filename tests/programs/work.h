/* Work whose cost is known beforehand. */
#ifndef WORK_H
#define WORK_H

#include <sched.h>
#include <stddef.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* No compiler may inline, clone or merge such a function. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline))
#else
#define DISTINCT __attribute__((noipa))
#endif

#define LOOP(count) \
  for (long step = 0; step < (count); ++step) __asm__ volatile("" : "+r"(step))

static inline double milliseconds_of(clockid_t clock) {
  struct timespec now = {0, 0};
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double thread_milliseconds(void) { return milliseconds_of(CLOCK_THREAD_CPUTIME_ID); }

/* Of the thread's CPUCLOCK_PROF, which moves only when a tick of the kernel's finds it running. */
static inline double ticked_milliseconds(void) { return milliseconds_of(-4); }

/* NOLINTBEGIN(bugprone-signal-handler): these are bare system calls. */
static inline double tick_milliseconds(void) {
  struct timespec tick = {0, 0};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return (double)tick.tv_nsec / 1e6;
}

/* Leaves the CPU to others until the last millisecond before a tick. False once `limit` is past. */
static inline int yield_until_tick_is_near(double limit) {
  const double tick = tick_milliseconds();
  for (double now = 0; (now = milliseconds_of(CLOCK_MONOTONIC)) < limit; sched_yield()) {
    if ((long)((now + 1) / tick) > (long)(now / tick)) return 1;
  }
  return 0;
}
/* NOLINTEND(bugprone-signal-handler) */

/* Fewer than a slow machine takes, so that a spin does not overshoot. */
#ifdef __OPTIMIZE__
#define STEPS_PER_MS 400000
#else
#define STEPS_PER_MS 80000
#endif

/* It reads the clock seldom, so that the time is its own. */
#define SPIN_UNTIL(end)                                            \
  for (double left = 0; (left = (end)-thread_milliseconds()) > 0;) \
  LOOP((long)(left * STEPS_PER_MS) + 100000)

/* Defines a function that uses this much of its thread's CPU time, however busy the machine is.
 * A CPU timer fires only at a tick, and a thread that shares its CPU can miss ten in a row. So a
 * long spin that has missed its last one stays for another, at little more CPU time. */
#define SPINNER(name)                                                                    \
  DISTINCT void name(double milliseconds) {                                              \
    const double end = thread_milliseconds() + milliseconds;                             \
    const double last_stretch = end - tick_milliseconds() - 1;                           \
    SPIN_UNTIL(last_stretch);                                                            \
    const double ticked = ticked_milliseconds();                                         \
    SPIN_UNTIL(end);                                                                     \
    const double limit =                                                                 \
        milliseconds >= 50 && ticked > 0 ? milliseconds_of(CLOCK_MONOTONIC) + 10000 : 0; \
    while (ticked_milliseconds() == ticked && yield_until_tick_is_near(limit))           \
      LOOP(STEPS_PER_MS / 2);                                                            \
  }

/* Each of these pages takes one fault when it is first written. */
static inline volatile char* fresh_pages(long count) {
  const size_t bytes = (size_t)((count + 1) * sysconf(_SC_PAGESIZE));
  char* pages =
      (char*)mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return pages;
}

static inline void touch_pages(long count) {
  const long page = sysconf(_SC_PAGESIZE);
  volatile char* pages = fresh_pages(count);
  for (long i = 0; i < count; ++i) pages[i * page] = 1; /* the faulting line */
}

#endif
