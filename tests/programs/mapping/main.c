#include <stdio.h>

#include "helpers.h"

int main(int argc, char** argv) {
  unsigned values[64];
  for (int i = 0; i < 64; ++i) values[i] = mix((unsigned)(i + argv[0][0]));
  printf("%u\n", digest(values, argc) + sort_and_digest(values, 64 - argc));
  return 0;
}
