/* One set-associative cache, which evicts the line that was used least recently. */
#ifndef PSKIT_SIMULATOR_CACHE_H
#define PSKIT_SIMULATOR_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define HOT static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect((condition), 0)

/* An address, divided by the size of a line. Lines that lie 2^32 apart are taken for one, and
 * Valgrind gives a program less room than that. 0 is no line. */
typedef uint32_t CacheLine;

enum { kLanes = 8 };

struct CacheLevel {
  CacheLine* lines;    /* by set, with the latest first */
  uint64_t reciprocal; /* 2^64 / sets, rounded up; 0 for a power of two */
  uint32_t sets;
  uint32_t ways;
  uint32_t room; /* of a set: its ways, rounded up to whole vectors */
};

/* Its lines are still to be given: cache_bytes() of zeroed memory. */
static inline struct CacheLevel cache_of_shape(uint32_t sets, uint32_t ways) {
  const struct CacheLevel cache = {NULL, (sets & (sets - 1)) != 0 ? UINT64_MAX / sets + 1 : 0, sets,
                                   ways, (ways + kLanes - 1) / kLanes * kLanes};
  return cache;
}

static inline size_t cache_bytes(const struct CacheLevel* cache) {
  return sizeof(CacheLine) * cache->sets * cache->room;
}

/* line % sets, with no division. */
HOT size_t set_of(const struct CacheLevel* cache, CacheLine line) {
  if (cache->reciprocal == 0) return line & (cache->sets - 1);
  const uint64_t fraction = cache->reciprocal * line;
  return (size_t)((__uint128_t)fraction * cache->sets >> 64);
}

/* Makes `line` the latest of its set. Returns whether it was there. */
HOT bool touch_line_portably(const struct CacheLevel* cache, CacheLine line) {
  CacheLine* set = cache->lines + set_of(cache, line) * cache->room;
  CacheLine carried = line;
  for (const CacheLine* end = set + cache->ways; set != end; ++set) {
    const CacheLine held = *set;
    *set = carried;
    if (held == line) return true;
    carried = held;
  }
  return false;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) HOT __m256i load_lanes(const void* first) {
  return _mm256_loadu_si256((const __m256i*)first);
}

/* A bit for each. */
__attribute__((target("avx2"))) HOT unsigned lanes_equal(__m256i a, __m256i b) {
  return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b)));
}

/* The same, with no branch for each way. Lanes past the last way hold lines that have been evicted,
 * so finding one there is a miss. */
__attribute__((target("avx2"))) HOT bool touch_line_with_avx2(const struct CacheLevel* cache,
                                                              CacheLine line) {
  /* Row N moves the lanes before lane N up by one. */
  static const int32_t kMoves[kLanes][kLanes] __attribute__((aligned(32))) = {
      {0, 1, 2, 3, 4, 5, 6, 7}, {0, 0, 2, 3, 4, 5, 6, 7}, {0, 0, 1, 3, 4, 5, 6, 7},
      {0, 0, 1, 2, 4, 5, 6, 7}, {0, 0, 1, 2, 3, 5, 6, 7}, {0, 0, 1, 2, 3, 4, 6, 7},
      {0, 0, 1, 2, 3, 4, 5, 7}, {0, 0, 1, 2, 3, 4, 5, 6}};
  const uint32_t ways = cache->ways;
  CacheLine* set = cache->lines + set_of(cache, line) * cache->room;
  if (*set == line) return true;
  const __m256i wanted = _mm256_set1_epi32((int)line);
  __m256i carried = wanted;
  for (uint32_t way = 0;; way += kLanes) {
    const __m256i held = load_lanes(set + way);
    const unsigned found = lanes_equal(held, wanted);
    const uint32_t lane = (uint32_t)__builtin_ctz(found | 1U << (kLanes - 1));
    const __m256i moved = _mm256_permutevar8x32_epi32(held, load_lanes(kMoves[lane]));
    _mm256_storeu_si256((__m256i*)(set + way), _mm256_blend_epi32(moved, carried, 1));
    if (way + kLanes >= ways) return (found != 0) & (way + lane < ways);
    if (found != 0) return true;
    carried = _mm256_set1_epi32(_mm256_extract_epi32(held, kLanes - 1));
  }
}
#endif

#endif
