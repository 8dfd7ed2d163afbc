// Of two OpenMP regions, one is even. In the other, the second thread has little to do, and waits.
// Usage: uneven_regions ROUNDS STEPS
#include <omp.h>
#include <stdlib.h>

#include "work.h"

DISTINCT void even(long steps) {
#pragma omp parallel num_threads(2)
  LOOP(steps);
}

DISTINCT void uneven(long steps) {
#pragma omp parallel num_threads(2) /* uneven */
  {
    const long own = omp_get_thread_num() == 0 ? 2 * steps : steps / 8;
    LOOP(own);
  }
}

// On one CPU the threads keep pace with each other, however busy the machine is.
static void stay_on_this_cpu(void) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

int main(int argc, char** argv) {
  stay_on_this_cpu();
  for (int round = 0; argc > 2 && round < atoi(argv[1]); ++round) {
    even(atol(argv[2]));
    uneven(atol(argv[2]));
  }
  return 0;
}
