/* The most bytes that each site has held at once. A thread keeps a batch to itself for as long as
 * that cannot raise the peak by more than 1%. */
#include "agent/heap/heap.h"

static void add_to_site(struct HeapMap* map, unsigned number, int64_t bytes) {
  struct HeapSite* site = &map->sites[number];
  const int64_t live = __atomic_add_fetch(&site->live_bytes, bytes, __ATOMIC_RELAXED);
  int64_t peak = __atomic_load_n(&site->peak_bytes, __ATOMIC_RELAXED);
  while (live > peak && !__atomic_compare_exchange_n(&site->peak_bytes, &peak, live, true,
                                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

void count_at_site(struct HeapMap* map, struct Batch* batch, unsigned number, int64_t bytes) {
  if (batch->site == number) {
    bytes += batch->bytes;
  } else if (batch->bytes != 0) {
    add_to_site(map, batch->site, batch->bytes);
  }
  add_to_site(map, number, bytes);
  const struct HeapSite* site = &map->sites[number];
  int64_t limit = site->peak_bytes - site->live_bytes;
  if (limit < site->peak_bytes / 128) limit = site->peak_bytes / 128;
  if (limit < 0) limit = 0;
  *batch = (struct Batch){0, limit < UINT16_MAX ? (uint16_t)limit : UINT16_MAX, (uint16_t)number};
}

void end_batches(struct HeapMap* map) {
  for (struct Batch* batch = heap_thread.batches; batch < heap_thread.batches + kBatches; ++batch) {
    if (batch->bytes != 0) add_to_site(map, batch->site, batch->bytes);
    *batch = (struct Batch){0};
  }
}
