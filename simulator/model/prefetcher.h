/* Decides which misses a CPU's prefetchers would have foreseen. It learns from the misses of level
 * 1, and moves no line: so it is always in time, and never evicts anything. */
#ifndef PSKIT_SIMULATOR_PREFETCHER_H
#define PSKIT_SIMULATOR_PREFETCHER_H

#include "simulator/model/cache.h"

enum { kLongestStride = 2048, kStreamBits = 6, kStreamReach = 2, kLinesInPage = 64 };

/* Of one instruction. */
struct Stride {
  uint32_t address;
  uint32_t step;
};

/* Of one page, whichever instructions touch it. */
struct Stream {
  CacheLine line;
  int32_t direction; /* 1, -1, or 0 until it has one */
};

struct Prefetcher {
  struct Stream streams[1 << kStreamBits];
};

/* The same step as last time. */
HOT bool follows_stride(struct Stride* stride, uint64_t address) {
  const uint32_t step = (uint32_t)address - stride->address;
  const bool is_same = step == stride->step;
  stride->address = (uint32_t)address;
  stride->step = step;
  return is_same & (step != 0) & (step + kLongestStride <= 2 * kLongestStride);
}

/* Hashed, since arrays often lie a power of two apart. */
HOT struct Stream* stream_of(struct Prefetcher* prefetcher, CacheLine line) {
  return &prefetcher->streams[(line / kLinesInPage * 0x9e3779b1U) >> (32 - kStreamBits)];
}

/* A short step, in the direction of the last one. */
HOT bool follows_stream(struct Prefetcher* prefetcher, CacheLine line) {
  struct Stream* stream = stream_of(prefetcher, line);
  const uint32_t step = line - stream->line;
  stream->line = line;
  if (step + kStreamReach > 2 * kStreamReach) {
    stream->direction = 0;
    return false;
  }
  const int32_t direction = (int32_t)step < 0 ? -1 : 1;
  const bool is_same = direction == stream->direction && step != 0;
  stream->direction = direction;
  /* Near the end of its page, it goes on into the next. */
  const struct Stream onward = {line, direction};
  if (is_same) *stream_of(prefetcher, line + (uint32_t)(direction * kStreamReach)) = onward;
  return is_same;
}

HOT bool is_foreseen(struct Prefetcher* prefetcher, struct Stride* stride, uint64_t address,
                     CacheLine line) {
  const bool by_stride = follows_stride(stride, address);
  return follows_stream(prefetcher, line) || by_stride;
}

#endif
