/* Runs the trace through the model. Most of a simulation's time is spent here. On x86-64 this file
 * is compiled a second time, for AVX2. */
#include "simulator/tool/tool.h"

#ifdef __AVX2__
#define touch_line touch_line_with_avx2
#define way_for way_for_with_avx2
#define replay_trace_part replay_with_avx2
#else
#define touch_line touch_line_portably
#define way_for way_for_portably
#define replay_trace_part replay_portably
#endif

/* What most CPUs have. The loops are compiled once more with these as constants. */
enum { kUsualLineBits = 6, kUsualSets = 64, kUsualWays = 8 };

HOT uint8_t reach_of(const struct Entry* entry) { return *(const uint8_t*)&entry->tag; }

/* An access that lies across two lines is one miss if it lacks either, as in callgrind. */
HOT bool touch_lines(const struct CacheLevel* cache, CacheLine first, CacheLine last) {
  const bool has_first = touch_line(cache, first);
  return RARELY(last != first) ? touch_line(cache, last) && has_first : has_first;
}

HOT bool hits_first_level(const struct FirstLevel* level, const struct Entry* entry,
                          unsigned line_bits, uint32_t time) {
  const unsigned cache = entry->value >= kFetchMark;
  const uint64_t first = entry->value >> line_bits;
  const uint64_t last = (entry->value + reach_of(entry)) >> line_bits;
  const bool has_first = touch_first_level(level, cache, first, time, way_for);
  if (!RARELY(last != first)) return has_first;
  return touch_first_level(level, cache, last, time + 1, way_for) && has_first;
}

/* Keeps the entries that are no hits in level 1, and returns their end. */
HOT struct Entry* drop_hits(struct Entry* first, const struct Entry* end, bool is_usual) {
  keep_time_small(&running->first);
  struct FirstLevel level = running->first;
  const unsigned line_bits = is_usual ? kUsualLineBits : options.line_bits;
  if (is_usual) {
    level.shapes[0] = level.shapes[1] = cache_of_shape(kUsualSets, kUsualWays);
    level.data_ways = kUsualSets * kUsualWays;
    level.stamps = (uint32_t*)(level.keys + 2 * level.data_ways);
    level.lines = level.stamps + 2 * level.data_ways;
  }
  /* One register is both the time and the place in the trace: two ticks to an entry. */
  const uint64_t* words = (const uint64_t*)first - level.time;
  const size_t last_time = level.time + 2 * (size_t)(end - first);
  struct Entry* kept = first;
  for (size_t time = level.time; time != last_time; time += 2) {
    const struct Entry* at = (const struct Entry*)&words[time];
    const uint64_t line = at->value >> line_bits;
    const uint64_t last = (at->value + reach_of(at)) >> line_bits;
    if (hits_by_hint(&level, line, last, (uint32_t)time)) continue;
    /* So the compiler reads the entry again, and keeps none of it in the loop's registers. */
    __asm__("" : "+r"(at));
    if (reach_of(at) == kNoAccess || !hits_first_level(&level, at, line_bits, (uint32_t)time))
      *kept++ = *at;
  }
  running->first.time = (uint32_t)last_time;
  return kept;
}

HOT void follow_control(uint32_t number, uint64_t value) {
  const struct Site* site = &sites.items[number];
  const uint64_t branch = site->address / VG_MIN_INSTR_SZB;
  if (site->kind == kSiteRun) {
    *counts_of(number) += value;
  } else if (site->kind == kSiteCall) {
    follow_call(number, value);
  } else if (site->kind == kSiteReturn) {
    follow_return(value);
  } else if (site->kind == kSiteJump) {
    follow_jump(value);
  } else if (site->kind == kSiteBranch ? mispredicts_outcome(running->predictor, branch, value != 0)
                                       : mispredicts_target(running->predictor, branch, value)) {
    ++*counts_of(number);
  }
}

HOT void count_miss(uint32_t number, uint64_t address, unsigned levels, bool is_demand) {
  const bool has_data = RARELY(options.by_data) && address < kFetchMark;
  uint64_t* counts = has_data ? counts_of_data(number, address) : counts_of(number);
  ++counts[levels - 1];
  counts[3 + levels - 1] += is_demand;
}

HOT void follow_misses(const struct Entry* first, const struct Entry* end, bool is_usual) {
  struct SimulatedThread* thread = running;
  struct CacheLevel second = thread->second;
  const unsigned line_bits = is_usual ? kUsualLineBits : options.line_bits;
  const unsigned levels = options.levels;
  const bool counts_first_level = options.counts_first_level;
  for (const struct Entry* at = first; at != end; ++at) {
    const uint32_t number = (uint32_t)at->tag >> kTagBits;
    if (reach_of(at) == kNoAccess) {
      follow_control(number, at->value);
      continue;
    }
    struct Site* site = &sites.items[number];
    CacheLine line = (CacheLine)(at->value >> line_bits);
    const CacheLine last = (CacheLine)((at->value + reach_of(at)) >> line_bits);
    bool is_demand = false;
    if (site->kind <= kSiteModify) {
      is_demand = !is_foreseen(&thread->prefetcher, &site->stride, at->value, last);
    } else if (site->kind == kSiteFetchRest) {
      --line;
    }
    if (levels >= 2 && !touch_lines(&second, line, last)) {
      count_miss(number, at->value, levels >= 3 && !touch_lines(&thread->third, line, last) ? 3 : 2,
                 is_demand);
    } else if (counts_first_level) {
      count_miss(number, at->value, 1, is_demand);
    }
  }
}

static bool is_usual(const struct CacheLevel* shape) {
  return shape->sets == kUsualSets && shape->ways == kUsualWays;
}

void replay_trace_part(struct Entry* first, const struct Entry* end) {
  if (options.line_bits == kUsualLineBits && is_usual(&options.shapes[kDataCache]) &&
      is_usual(&options.shapes[kInstructionCache])) {
    follow_misses(first, drop_hits(first, end, true), true);
  } else {
    follow_misses(first, options.levels > 0 ? drop_hits(first, end, false) : end, false);
  }
}
