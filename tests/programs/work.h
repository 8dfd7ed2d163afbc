/* Work whose cost is known beforehand. */
#ifndef WORK_H
#define WORK_H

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

static inline double thread_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Fewer than a slow machine takes, so that a spin does not overshoot. */
#ifdef __OPTIMIZE__
#define STEPS_PER_MS 400000
#else
#define STEPS_PER_MS 80000
#endif

/* Defines a function that uses this much of its thread's CPU time, however busy the machine is.
 * It reads the clock seldom, so that the time is its own. */
#define SPINNER(name)                                                              \
  DISTINCT void name(double milliseconds) {                                        \
    const double end = thread_milliseconds() + milliseconds;                       \
    for (double left = milliseconds; left > 0; left = end - thread_milliseconds()) \
      LOOP((long)(left * STEPS_PER_MS) + 100000);                                  \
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
