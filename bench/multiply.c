/* Multiplies two matrices of 600 by 600, twice, in the textbook's order of loops. */
#include <stdio.h>

enum { kOrder = 600 };
static double a[kOrder][kOrder], b[kOrder][kOrder], c[kOrder][kOrder];

__attribute__((noinline)) static void multiply(void) {
  for (int i = 0; i < kOrder; ++i) {
    for (int j = 0; j < kOrder; ++j) {
      double sum = c[i][j];
      for (int k = 0; k < kOrder; ++k) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  }
}

int main(void) {
  for (int i = 0; i < kOrder; ++i) {
    for (int j = 0; j < kOrder; ++j) {
      a[i][j] = i + j;
      b[i][j] = i - j;
    }
  }
  multiply();
  multiply();
  return printf("%g\n", c[kOrder / 2][1]) < 0;
}
