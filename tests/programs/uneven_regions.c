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

int main(int argc, char** argv) {
  for (int round = 0; argc > 2 && round < atoi(argv[1]); ++round) {
    even(atol(argv[2]));
    uneven(atol(argv[2]));
  }
  return 0;
}
