/* The tutorial's program: the variance of each column of a table. It has a cache problem. */
#include <stdio.h>

enum { kRows = 4096, kColumns = 1024, kPasses = 12 };

static double table[kRows][kColumns];
static double squares[kColumns];

__attribute__((noinline)) static void fill(void) {
  for (int row = 0; row < kRows; ++row)
    for (int column = 0; column < kColumns; ++column) table[row][column] = (row ^ column) % 7 - 3;
}

__attribute__((noinline)) static void add_squares(void) {
  for (int column = 0; column < kColumns; ++column)
    for (int row = 0; row < kRows; ++row)
      squares[column] += table[row][column] * table[row][column] / (kRows * kPasses);
}

int main(void) {
  fill();
  for (int pass = 0; pass < kPasses; ++pass) add_squares();
  printf("%.4f\n", squares[5]);
  return 0;
}
