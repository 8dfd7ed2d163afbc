/* The heap map: which allocation site owns each address of a process. The heap agent writes it as
 * the program allocates, and psrun and the simulator read it. It is C, for the agent.
 *
 * psrun reads a sample some milliseconds late, when its block may have passed to another site. So
 * each entry has the time of its last change, and a log holds the latest changes. Allocating a
 * block where the same site had one before changes nothing, which keeps a busy malloc cheap, and
 * freeing a small block changes nothing either.
 *
 * All the maps of a run are one sparse file of psrun's, after a directory. So they outlast a crash,
 * and cost only the pages that are used. Readers trust none of it. */
#ifndef PSKIT_HEAP_MAP_H
#define PSKIT_HEAP_MAP_H

#include <stdbool.h>
#include <stdint.h>

/* Its value is an address for open_shared_memory(). */
#define PSKIT_HEAP_VARIABLE "PS_HWPC_HEAP"

/* With this client request of Valgrind's, the agent says that the map it gives is about to change.
 */
enum { kHeapRequest = 'P' << 24 | 'S' << 16 };

enum {
  kHeapMaps = 256,
  kHeapNodes = 2048,
  kHeapLeaves = 1 << 19,
  kHeapChanges = 1 << 17,
  kSiteFrames = 16,
  kLargestPage = 65536
};

enum {
  kNoSite,
  kStackSite,
  kUntoldSite, /* heap, of a site that there was no room to tell */
  kFirstSite,
  kMixedSites = UINT16_MAX /* of an entry: see its child */
};

/* Three levels of nodes lead to a page, and its leaf tells each granule's site. */
enum { kNodeBits = 12, kPageBits = 12, kRootShift = kPageBits + 2 * kNodeBits, kGranuleBits = 4 };
enum { kNodeEntries = 1 << kNodeBits, kLeafGranules = 1 << (kPageBits - kGranuleBits) };

struct HeapEntry {
  uint16_t site;
  uint32_t child; /* a node, or of a page a leaf; 0 until it has had one */
  uint64_t changed_at;
};

struct HeapChange {
  uint64_t time;
  uint64_t start;
  uint64_t end;
  uint64_t site;
};

struct HeapSite {
  uint64_t time;
  int64_t live_bytes; /* threads add theirs in batches */
  int64_t peak_bytes;
  uint64_t largest_block;
  uint64_t depth; /* 0 for a mapped file */
  union {
    uint64_t returns[kSiteFrames]; /* innermost first */
    char path[256];
  } of;
};

struct HeapMap {
  uint32_t number; /* in the directory */
  uint32_t last_node;
  uint32_t last_leaf;
  uint32_t site_count;
  uint64_t change_count;
  char rest_of_page[kLargestPage - 4 * sizeof(uint32_t) - sizeof(uint64_t)];
  struct HeapEntry nodes[kHeapNodes][kNodeEntries];
  uint16_t leaves[kHeapLeaves][kLeafGranules];
  struct HeapChange changes[kHeapChanges];
  struct HeapSite sites[kMixedSites];
};

enum HeapGap {
  kGapOfMaps = 1,
  kGapOfRoom = 2,
  kGapOfOwnMalloc = 4,
  kGapOfOwnNew = 8,
  kGapOfSizes = 16
};

struct HeapOwner {
  uint32_t is_taken;
  int32_t pid; /* 0 until the rest is set */
  uint64_t start;
  uint64_t loaded_at; /* when the agent's constructor ran, or 0 */
};

struct HeapDirectory {
  uint64_t key;
  uint32_t gaps; /* HeapGap's */
  struct HeapOwner owners[kHeapMaps];
};

static inline uint64_t heap_map_offset(uint64_t number) {
  const uint64_t pages = (sizeof(struct HeapMap) + kLargestPage - 1) / kLargestPage;
  return (1 + number * pages) * kLargestPage;
}

static inline unsigned entry_index(uint64_t address, unsigned shift) {
  return (unsigned)(address >> shift) % kNodeEntries;
}

static inline unsigned granule_index(uint64_t address) {
  return (unsigned)(address >> kGranuleBits) % kLeafGranules;
}

static inline unsigned site_of_entry(const struct HeapEntry* entry) {
  return __atomic_load_n(&entry->site, __ATOMIC_ACQUIRE);
}

/* The highest entry that has one site, else that of the page. */
__attribute__((always_inline)) static inline const struct HeapEntry* heap_entry_at(
    const struct HeapMap* map, uint64_t address) {
  const struct HeapEntry* entry = map->nodes[0] + entry_index(address, kRootShift);
  if (__builtin_expect(site_of_entry(entry) != kMixedSites, 0)) return entry;
  entry = map->nodes[entry->child % kHeapNodes] + entry_index(address, kPageBits + kNodeBits);
  if (__builtin_expect(site_of_entry(entry) != kMixedSites, 0)) return entry;
  return map->nodes[entry->child % kHeapNodes] + entry_index(address, kPageBits);
}

__attribute__((always_inline)) static inline unsigned heap_site_in(const struct HeapMap* map,
                                                                   const struct HeapEntry* entry,
                                                                   uint64_t address) {
  const unsigned site = site_of_entry(entry);
  if (site != kMixedSites) return site;
  return __atomic_load_n(&map->leaves[entry->child % kHeapLeaves][granule_index(address)],
                         __ATOMIC_ACQUIRE);
}

__attribute__((always_inline)) static inline unsigned heap_site_at(const struct HeapMap* map,
                                                                   uint64_t address) {
  return heap_site_in(map, heap_entry_at(map, address), address);
}

#endif
