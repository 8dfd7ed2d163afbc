/* A serial phase, and a parallel one that uses the same CPU time. */
#include "work.h"

SPINNER(first)
SPINNER(second)

int main(void) {
  first(300);
#pragma omp parallel num_threads(4)
  second(75);
  return 0;
}
