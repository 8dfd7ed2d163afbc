/* The heap agent, which --data preloads. It passes each allocation on to the real allocator, and
 * keeps the process's heap map. What is here runs at each malloc and free, so it takes no lock, and
 * writes nothing that threads share unless an address changes hands. */
#ifndef PSKIT_HEAP_AGENT_H
#define PSKIT_HEAP_AGENT_H

#include <stddef.h>
#include <stdint.h>

#include "libpsmeasure/record/data/heap_map.h"

#define HEAP_EXPORT __attribute__((visibility("default")))
#define HEAP_INLINE __attribute__((always_inline)) static inline
#define UNLIKELY(condition) __builtin_expect((condition), 0)

#pragma GCC visibility push(hidden)

/* What a thread has allocated at a site, and has not yet added to the site's own count. */
struct Batch {
  int32_t bytes;
  uint16_t limit;
  uint16_t site;
};

enum { kBatches = 32 };

struct HeapThread {
  bool is_busy; /* in the agent, whose own allocations are not followed */
  uint64_t stack_start;
  uint64_t stack_bytes; /* 0 until it is known */
  struct Batch batches[kBatches];
};

extern __thread struct HeapThread heap_thread __attribute__((tls_model("initial-exec")));

/* process.c */

/* A child of any kind of fork finds it null, so it never writes to its parent's map. */
extern struct HeapMap** heap_map_holder;
/* Once libc has an environment; until then, and from then on, it does nothing. */
void connect_heap(void);
void report_gap(enum HeapGap gap);
/* These also mark the thread as busy. */
void lock_heap(void);
void unlock_heap(void);
uint64_t monotonic_now(void);
void announce_change(const struct HeapMap* map);

/* Null where this call is not to be followed. */
HEAP_INLINE struct HeapMap* followed_heap(void) {
  return heap_thread.is_busy ? NULL : *heap_map_holder;
}

/* allocator.c: the functions that the agent stands in front of */

struct Allocator {
  void* (*malloc)(size_t);
  void (*free)(void*);
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  size_t (*usable_size)(void*); /* null where the allocator has none */
  bool is_glibc;
  uint64_t code_start;
  uint64_t code_bytes;
};

extern struct Allocator allocator;
/* One allocates while it starts, when the calls that it intercepts do not work yet. */
bool has_sanitizer(void);
/* False while it is at work: dlsym may allocate. */
bool find_allocator(void);
/* Says what the agent cannot see of this process. False if that is everything. */
bool check_allocator(void);
void* next_heap_function(const char* name, void** cache);
#define NEXT_HEAP(function, cache) ((__typeof__(function)*)next_heap_function(#function, &(cache)))

/* sites.c */

/* A node of the tree of the stacks that have allocated, from the innermost frame outwards. */
struct Caller {
  uint64_t address;
  const struct Caller* likely_caller; /* the first that it had, or no_caller */
  uint32_t callee;
  uint32_t next_return; /* how far above the allocating call's stack pointer; kLastFrame for none */
  uint32_t site;
};

enum { kCallers = 1 << 18, kCallerSlots = 2 * kCallers, kLastFrame = UINT32_MAX };

extern struct Caller callers[kCallers];
extern uint32_t caller_slots[kCallerSlots];
extern uint32_t root_caller;
extern const struct Caller no_caller;

/* By unwinding. */
unsigned learn_site(struct HeapMap* map, uint64_t return_address, uint64_t stack_pointer);
unsigned site_of_file(struct HeapMap* map, int fd);
/* Another library may come to have the same addresses. */
void forget_callers(void);

HEAP_INLINE uint32_t* caller_slot(uint32_t callee, uint64_t address, unsigned probe) {
  const uint64_t hash = (address + ((uint64_t)callee << 20)) * 0x9e3779b97f4a7c15 >> 40;
  return &caller_slots[(hash + probe) % kCallerSlots];
}

/* Null if it is new. */
HEAP_INLINE struct Caller* known_caller(uint32_t callee, uint64_t address) {
  for (unsigned probe = 0;; ++probe) {
    const uint32_t number = __atomic_load_n(caller_slot(callee, address, probe), __ATOMIC_ACQUIRE);
    if (UNLIKELY(number == 0)) return NULL;
    struct Caller* caller = &callers[number];
    if (!UNLIKELY(caller->address != address || caller->callee != callee)) return caller;
  }
}

/* Without AArch64's signature. */
HEAP_INLINE uint64_t plain_return(uint64_t word) { return word & (((uint64_t)1 << 48) - 1); }

/* Unwinding takes microseconds. But a frame of a known call has a known size, so after the first
 * time, each return address tells where the next one lies. kNoSite if the stack is new. */
HEAP_INLINE unsigned known_site(uint64_t return_address, uint64_t stack_pointer) {
  const uint64_t depth = stack_pointer - heap_thread.stack_start;
  const uint64_t room = depth < heap_thread.stack_bytes ? heap_thread.stack_bytes - depth : 0;
  for (const struct Caller* at = known_caller(root_caller, return_address); at != NULL;) {
    const uint32_t offset = __atomic_load_n(&at->next_return, __ATOMIC_ACQUIRE);
    if (offset == kLastFrame) return at->site;
    if (UNLIKELY(offset >= room)) break;
    const uint64_t address = plain_return(*(const uint64_t*)(stack_pointer + offset));
    const struct Caller* likely = __atomic_load_n(&at->likely_caller, __ATOMIC_ACQUIRE);
    at = UNLIKELY(likely->address != address) ? known_caller((uint32_t)(at - callers), address)
                                              : likely;
  }
  return kNoSite;
}

HEAP_INLINE unsigned site_of_call(struct HeapMap* map, uint64_t return_address,
                                  uint64_t stack_pointer) {
  const unsigned site = known_site(return_address, stack_pointer);
  return site != kNoSite ? site : learn_site(map, return_address, stack_pointer);
}

/* owners.c */

/* Gives the addresses to the site, unless it has them. */
void set_owner(struct HeapMap* map, uint64_t start, uint64_t bytes, unsigned site);
/* Of its whole pages, which may go back to the kernel. */
void clear_owner(struct HeapMap* map, uint64_t start, uint64_t bytes);
void copy_heap_map(const struct HeapMap* from, struct HeapMap* to);

/* peaks.c */

/* Adds the batch and `bytes` to their sites, and starts a batch for `site`. */
void count_at_site(struct HeapMap* map, struct Batch* batch, unsigned site, int64_t bytes);
void end_batches(struct HeapMap* map);

/* False, with nothing counted, where the thread's batch cannot take them. */
HEAP_INLINE bool add_to_batch(unsigned site, int64_t bytes) {
  struct Batch* batch = &heap_thread.batches[site % kBatches];
  const int64_t sum = batch->bytes + bytes;
  if (UNLIKELY(batch->site != site || (uint64_t)(sum + batch->limit) > 2U * batch->limit))
    return false;
  batch->bytes = (int32_t)sum;
  return true;
}

HEAP_INLINE void count_bytes(struct HeapMap* map, unsigned site, int64_t bytes) {
  if (!add_to_batch(site, bytes))
    count_at_site(map, &heap_thread.batches[site % kBatches], site, bytes);
}

#pragma GCC visibility pop

#endif
