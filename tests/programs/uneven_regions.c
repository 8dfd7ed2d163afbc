// Of two OpenMP regions, one is even. In the other, the second thread has little to do, and waits.
// Usage: uneven_regions ROUNDS STEPS
#include <omp.h>
#include <stdlib.h>

#define SPIN(steps) for (volatile long i = 0; i < (steps); ++i)

__attribute__((noinline)) void even(long steps) {
#pragma omp parallel num_threads(2)
  SPIN(steps);
}

__attribute__((noinline)) void uneven(long steps) {
#pragma omp parallel num_threads(2) /* uneven */
  {
    const long own = omp_get_thread_num() == 0 ? 2 * steps : steps / 8;
    SPIN(own);
  }
}

int main(int argc, char** argv) {
  for (int round = 0; argc > 2 && round < atoi(argv[1]); ++round) {
    even(atol(argv[2]));
    uneven(atol(argv[2]));
  }
  return 0;
}
