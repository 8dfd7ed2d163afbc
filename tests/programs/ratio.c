/* Two functions with work in the ratio 3:1. Usage: ratio ROUNDS */
#include <stdlib.h>

#include "work.h"

/* The same alignment gives the two loops the same speed. */
__attribute__((aligned(64))) DISTINCT void three_parts(long count) {
  count *= 3;
  LOOP(count); /* three */
}

__attribute__((aligned(64))) DISTINCT void one_part(long count) {
  count *= 1;
  LOOP(count); /* one */
}

/* Rounds of uneven length keep the work out of step with any timer. */
int main(int argc, char** argv) {
  const long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  for (long round = 0; round < rounds; ++round) {
    const long count = 1000000 + round % 7 * 100000;
    three_parts(count);
    one_part(count);
  }
  return 0;
}
