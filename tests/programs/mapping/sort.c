#include <stdlib.h>

#include "helpers.h"

/* The linker drops this under --gc-sections, and leaves its debug information behind. */
unsigned never_called(const unsigned* values) { return digest(values, 9) + mix(values[1]); }

static int compare(const void* left, const void* right) {
  const unsigned a = mix(*(const unsigned*)left);
  const unsigned b = mix(*(const unsigned*)right);
  return (a > b) - (a < b);
}

unsigned sort_and_digest(unsigned* values, int count) {
  if (count < 0) abort();
  qsort(values, (size_t)count, sizeof *values, compare);
  return digest(values, count);
}
