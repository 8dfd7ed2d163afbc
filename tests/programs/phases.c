/* Three phases, of 400, 600 and 300 ms by the wall clock, or given "cpu" by its CPU time. It prints
 * when each ended. Given "faults", it takes 1,000, 2,000 and 4,000 page faults, at 0, 1 and 2 s. */
#include <stdio.h>
#include <string.h>

#include "work.h"

static double start;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9 - start;
}

#define PHASE(name)                   \
  DISTINCT void name(double end) {    \
    while (now() < end) LOOP(200000); \
    printf("%s %f\n", #name, now());  \
  }

PHASE(read_input)
PHASE(solve)
PHASE(write_output)

SPINNER(first)
SPINNER(second)
SPINNER(third)

int main(int argc, char** argv) {
  start = now();
  if (argc > 1 && strcmp(argv[1], "cpu") == 0) {
    first(400);
    printf("%f\n", now());
    second(600);
    printf("%f\n", now());
    third(300);
    return 0;
  }
  if (argc > 1) {
    for (int step = 0; step < 3; ++step) {
      while (now() < step) usleep(1000);
      touch_pages(1000 << step);
    }
    return 0;
  }
  read_input(0.4);
  solve(1.0);
  write_output(1.3);
  return 0;
}
