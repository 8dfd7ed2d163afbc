/* Code in a header: one function that is inlined, and one of which each file has its own copy. */
#ifndef HELPERS_H
#define HELPERS_H

static inline __attribute__((always_inline)) unsigned mix(unsigned value) {
  value ^= value >> 7;
  return value * 2654435761U;
}

static __attribute__((noinline)) unsigned digest(const unsigned* values, int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; ++i) sum += mix(values[i] + sum);
  return sum;
}

#ifdef __cplusplus
extern "C"
#endif
    unsigned
    sort_and_digest(unsigned* values, int count);

#endif
