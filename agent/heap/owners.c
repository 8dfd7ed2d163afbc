/* Changes which site owns an address. Readers take no lock, so an entry gets its time before its
 * site, and its child before it is marked as mixed. */
#include <string.h>

#include "agent/heap/heap.h"

static const uint64_t kPageMask = (1U << kPageBits) - 1;
static const uint64_t kGranuleMask = (1U << kGranuleBits) - 1;

static void set_entry(struct HeapEntry* entry, unsigned site, uint64_t time) {
  __atomic_store_n(&entry->changed_at, time, __ATOMIC_RELAXED);
  __atomic_store_n(&entry->site, (uint16_t)site, __ATOMIC_RELEASE);
}

/* Gives the entry a child that says the same. False where there is no room for one. */
static bool split(struct HeapMap* map, struct HeapEntry* entry, unsigned shift) {
  const bool is_page = shift == kPageBits;
  const bool is_blank = entry->child == 0 && entry->changed_at == 0;
  if (entry->child == 0) {
    uint32_t* last = is_page ? &map->last_leaf : &map->last_node;
    if (*last + 1 >= (is_page ? kHeapLeaves : kHeapNodes)) return false;
    entry->child = ++*last;
  }
  for (unsigned i = 0; is_page && i < kLeafGranules; ++i)
    map->leaves[entry->child][i] = entry->site;
  for (unsigned i = 0; !is_page && !is_blank && i < kNodeEntries; ++i)
    set_entry(&map->nodes[entry->child][i], entry->site, entry->changed_at);
  set_entry(entry, kMixedSites, entry->changed_at);
  return true;
}

/* Of the part of the change that lies from `start` to `end`, in a node whose entries have `shift`.
 */
static void apply(struct HeapMap* map, uint32_t node, unsigned shift, uint64_t start, uint64_t end,
                  const struct HeapChange* change) {
  const uint64_t span = (uint64_t)1 << shift;
  for (uint64_t next = 0; start < end; start = next) {
    struct HeapEntry* entry = &map->nodes[node][entry_index(start, shift)];
    next = (start | (span - 1)) + 1;
    if (next > end) next = end;
    if (entry->site == change->site) continue;
    if (next - start == span) {
      set_entry(entry, (unsigned)change->site, change->time);
    } else if (entry->site != kMixedSites && !split(map, entry, shift)) {
      set_entry(entry, kUntoldSite, change->time);
      report_gap(kGapOfRoom);
    } else if (shift > kPageBits) {
      apply(map, entry->child, shift - kNodeBits, start, next, change);
    } else {
      set_entry(entry, kMixedSites, change->time);
      for (unsigned i = granule_index(start); i <= granule_index(next - 1); ++i)
        __atomic_store_n(&map->leaves[entry->child][i], (uint16_t)change->site, __ATOMIC_RELEASE);
    }
  }
}

static bool is_unused_page(const struct HeapMap* map, uint64_t address) {
  return site_of_entry(heap_entry_at(map, address)) == kNoSite;
}

static void change_owner(struct HeapMap* map, uint64_t start, uint64_t end, unsigned site) {
  lock_heap();
  announce_change(map);
  /* The first site in a page takes all of it, so a list of small nodes needs no leaves. */
  if (is_unused_page(map, start)) start &= ~kPageMask;
  if (is_unused_page(map, end - 1)) end = (end + kPageMask) & ~kPageMask;
  struct HeapChange* change = &map->changes[map->change_count % kHeapChanges];
  *change = (struct HeapChange){monotonic_now(), start, end, site};
  __atomic_store_n(&map->change_count, map->change_count + 1, __ATOMIC_RELEASE);
  apply(map, 0, kRootShift, start, end, change);
  unlock_heap();
}

static bool owns(const struct HeapMap* map, uint64_t start, uint64_t end, unsigned site) {
  enum { kMostPagesToCheck = 2 * kNodeEntries };
  if (end - start > kMostPagesToCheck << kPageBits) return false;
  for (uint64_t next = 0; start < end; start = next) {
    const struct HeapEntry* entry = heap_entry_at(map, start);
    next = (start | kPageMask) + 1;
    if (site_of_entry(entry) == site) continue;
    if (site_of_entry(entry) != kMixedSites) return false;
    const uint16_t* leaf = map->leaves[entry->child];
    const unsigned last = granule_index((next < end ? next : end) - 1);
    for (unsigned i = granule_index(start); i <= last; ++i) {
      if (leaf[i] != site) return false;
    }
  }
  return true;
}

void set_owner(struct HeapMap* map, uint64_t start, uint64_t bytes, unsigned site) {
  const uint64_t end = (start + bytes + kGranuleMask) & ~kGranuleMask;
  start &= ~kGranuleMask;
  if (!owns(map, start, end, site)) change_owner(map, start, end, site);
}

void clear_owner(struct HeapMap* map, uint64_t start, uint64_t bytes) {
  const uint64_t first = (start + kPageMask) & ~kPageMask;
  const uint64_t end = (start + bytes) & ~kPageMask;
  if (first < end) set_owner(map, first, end - first, kNoSite);
}

void copy_heap_map(const struct HeapMap* from, struct HeapMap* to) {
  to->last_node = from->last_node;
  to->last_leaf = from->last_leaf;
  to->site_count = from->site_count;
  memcpy(to->nodes, from->nodes, (from->last_node + 1) * sizeof *from->nodes);
  memcpy(to->leaves, from->leaves, (from->last_leaf + 1) * sizeof *from->leaves);
  memcpy(to->sites, from->sites, from->site_count * sizeof *from->sites);
}
