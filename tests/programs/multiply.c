/* Multiplies two matrices of 96 by 96, in 2 * 96^3 = 1,769,472 operations. A compiler can make
 * vectors of the inner loop. With -fopenmp, threads share the rows.
 * An argument says how many times. */
#include <stdlib.h>

#ifndef REAL
#define REAL double
#endif

enum { kOrder = 96 };
REAL a[kOrder][kOrder], b[kOrder][kOrder], c[kOrder][kOrder];

__attribute__((noinline)) static void multiply(void) {
#pragma omp parallel for num_threads(3)
  for (int i = 0; i < kOrder; ++i) {
    for (int k = 0; k < kOrder; ++k) {
      for (int j = 0; j < kOrder; ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

int main(int count, char** arguments) {
  const long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : 1;
  for (long round = 0; round < rounds; ++round) multiply();
  return 0;
}
