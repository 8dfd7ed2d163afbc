/* The two caches of level 1. They evict as a CacheLevel does, but nearly all accesses are hits
 * here, so they are laid out for those: a line stays in its way, a hint leads straight to it, and a
 * hit only stamps the way with the time. */
#ifndef PSKIT_SIMULATOR_FIRST_LEVEL_H
#define PSKIT_SIMULATOR_FIRST_LEVEL_H

#include "simulator/model/cache.h"

enum { kHints = 65536 };

/* Set in the address of a fetch. */
static const uint64_t kFetchMark = (uint64_t)1 << 62;

struct FirstLevel {
  /* By way: first those of the data cache, set after set, and then those for instructions. */
  uint64_t* keys; /* key_of() its line */
  uint32_t* stamps;
  CacheLine* lines;
  uint16_t* hints; /* kHints of them. Any values will do, so threads may share them */
  struct CacheLevel shapes[2];
  uint32_t data_ways;
  uint32_t ways;
  uint32_t time;
};

/* Its arrays are still to be given, by place_first_level(). */
static inline struct FirstLevel first_level_of(struct CacheLevel data, struct CacheLevel code) {
  const uint32_t data_ways = data.sets * data.room;
  const struct FirstLevel level = {
      NULL, NULL, NULL, NULL, {data, code}, data_ways, data_ways + code.sets * code.room, 1};
  return level;
}

static inline size_t first_level_bytes(const struct FirstLevel* level) {
  return level->ways * (sizeof *level->keys + sizeof *level->stamps + sizeof *level->lines);
}

/* Both memories are zeroed. */
static inline void place_first_level(struct FirstLevel* level, void* memory, uint16_t* hints) {
  level->keys = (uint64_t*)memory;
  level->stamps = (uint32_t*)(level->keys + level->ways);
  level->lines = level->stamps + level->ways;
  level->hints = hints;
  for (uint32_t way = 0; way < level->ways; ++way) {
    const unsigned cache = way >= level->data_ways;
    const struct CacheLevel* shape = &level->shapes[cache];
    /* The lanes past the last way are never the oldest. */
    if ((way - cache * level->data_ways) % shape->room >= shape->ways)
      level->stamps[way] = UINT32_MAX;
  }
}

/* To be called before each 2^30 accesses. Lines that are older than that become equally old. */
static inline void keep_time_small(struct FirstLevel* level) {
  const uint32_t step = 1U << 30;
  if (level->time < 2 * step) return;
  level->time -= step;
  for (uint32_t* stamp = level->stamps; stamp != level->stamps + level->ways; ++stamp) {
    if (*stamp != UINT32_MAX) *stamp = *stamp > step ? *stamp - step : 1;
  }
}

/* Of an access, from its marked lines. It is odd, and so no way's, if they are two. */
HOT uint64_t key_of(uint64_t first, uint64_t last) { return first + last; }

/* False says nothing: the hint may be stale, or another line's. */
HOT bool hits_by_hint(const struct FirstLevel* level, uint64_t first, uint64_t last,
                      uint32_t time) {
  const size_t way = level->hints[last % kHints];
  if (RARELY(level->keys[way] != key_of(first, last))) return false;
  level->stamps[way] = time;
  return true;
}

/* The place of `line` among `room` lines, else that of the oldest stamp. */
HOT size_t way_for_portably(const CacheLine* lines, const uint32_t* stamps, size_t room,
                            CacheLine line) {
  size_t oldest = 0;
  for (size_t way = 0; way < room; ++way) {
    if (lines[way] == line) return way;
    oldest = stamps[way] < stamps[oldest] ? way : oldest;
  }
  return oldest;
}

#ifdef __x86_64__
__attribute__((target("avx2"))) HOT size_t way_for_with_avx2(const CacheLine* lines,
                                                             const uint32_t* stamps, size_t room,
                                                             CacheLine line) {
  __m256i oldest = _mm256_set1_epi32(-1);
  size_t way = 0;
  do {
    const unsigned found = lanes_equal(load_lanes(lines + way), _mm256_set1_epi32((int)line));
    if (found != 0) return way + (unsigned)__builtin_ctz(found);
    oldest = _mm256_min_epu32(oldest, load_lanes(stamps + way));
  } while ((way += kLanes) < room);
  oldest = _mm256_min_epu32(oldest, _mm256_permute2x128_si256(oldest, oldest, 1));
  oldest = _mm256_min_epu32(oldest, _mm256_shuffle_epi32(oldest, _MM_SHUFFLE(1, 0, 3, 2)));
  oldest = _mm256_min_epu32(oldest, _mm256_shuffle_epi32(oldest, _MM_SHUFFLE(2, 3, 0, 1)));
  for (way = 0;; way += kLanes) {
    const unsigned found = lanes_equal(load_lanes(stamps + way), oldest);
    if (found != 0 || room == kLanes) return way + (unsigned)__builtin_ctz(found);
  }
}
#endif

/* Makes a marked line the latest of its set, in cache 0 or 1. Returns whether it was there. */
HOT bool touch_first_level(const struct FirstLevel* level, unsigned cache, uint64_t marked,
                           uint32_t time,
                           size_t (*way_for)(const CacheLine*, const uint32_t*, size_t,
                                             CacheLine)) {
  const struct CacheLevel shape = cache == 0 ? level->shapes[0] : level->shapes[1];
  const CacheLine line = (CacheLine)marked;
  size_t way = cache * level->data_ways + set_of(&shape, line) * shape.room;
  way += way_for(level->lines + way, level->stamps + way, shape.room, line);
  const bool was_there = level->lines[way] == line;
  level->lines[way] = line;
  level->keys[way] = key_of(marked, marked);
  level->stamps[way] = time;
  level->hints[marked % kHints] = (uint16_t)way;
  return was_there;
}

#endif
