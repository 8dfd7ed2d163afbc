/* malloc and its kin, and mmap. */
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/heap/heap.h"

/* Only a block of this size can have pages of its own, which are unmapped when it is freed. */
enum { kLargeBlock = 128 * 1024, kGranule = 1 << kGranuleBits };

/* Where the exported function that uses it was called from. */
#define THIS_CALL \
  plain_return((uint64_t)__builtin_return_address(0)), (uint64_t)__builtin_dwarf_cfa()

#define OUT_OF_LINE __attribute__((noinline)) static

/* For what dlsym allocates before the allocator is known. */
static char early_memory[4096] __attribute__((aligned(kGranule)));

static void* allocate_early(size_t bytes) {
  static size_t used;
  if (bytes > sizeof early_memory - used) return NULL;
  void* block = early_memory + used;
  used += (bytes + kGranule - 1) / kGranule * kGranule;
  return block;
}

HEAP_INLINE bool is_early(const void* block) {
  return (uint64_t)block - (uint64_t)early_memory < sizeof early_memory;
}

HEAP_INLINE bool has_allocator(void) {
  if (!UNLIKELY(*heap_map_holder == NULL)) return true;
  if (!has_sanitizer()) connect_heap();
  return find_allocator();
}

/* glibc's own function would also read the next block, which may be far away. */
HEAP_INLINE size_t size_in_glibc(const void* block) {
  return (*(const size_t*)((uint64_t)block - 8) & ~(size_t)7) - 8;
}

/* As the allocator holds it; 0 where it will not tell. */
HEAP_INLINE size_t size_of(void* block) {
  if (allocator.is_glibc) return size_in_glibc(block);
  heap_thread.is_busy = true; /* tcmalloc's allocates, the first time */
  const size_t bytes = allocator.usable_size != NULL ? allocator.usable_size(block) : 0;
  heap_thread.is_busy = false;
  return bytes;
}

/* Whether the block lies in one page that is all the site's, and is not the site's largest yet. */
HEAP_INLINE bool is_nothing_new(const struct HeapMap* map, uint64_t start, uint64_t bytes,
                                unsigned site) {
  return (start ^ (start + bytes - 1)) >> kPageBits == 0 &&
         site_of_entry(heap_entry_at(map, start)) == site &&
         bytes <= map->sites[site].largest_block;
}

/* It returns the block, as the next does, so that malloc can end in a jump to it. */
OUT_OF_LINE void* give_to_site(struct HeapMap* map, void* block, uint64_t bytes, uint64_t held,
                               unsigned site) {
  set_owner(map, (uint64_t)block, bytes, site);
  if (bytes > map->sites[site].largest_block) map->sites[site].largest_block = bytes;
  count_bytes(map, site, (int64_t)held);
  return block;
}

OUT_OF_LINE void* add_block(void* block, size_t bytes, uint64_t return_address,
                            uint64_t stack_pointer) {
  struct HeapMap* map = followed_heap();
  if (map == NULL || block == NULL) return block;
  const size_t held = size_of(block);
  /* Two such blocks share a granule. */
  const bool is_tiny = held < kGranule && bytes < kGranule;
  return give_to_site(map, block, bytes + (bytes == 0), held,
                      is_tiny ? kUntoldSite : site_of_call(map, return_address, stack_pointer));
}

/* Before the allocator may give it to another thread. Returns its site. */
HEAP_INLINE unsigned remove_block(struct HeapMap* map, uint64_t start, uint64_t held,
                                  bool is_unmapped) {
  const unsigned site = heap_site_at(map, start);
  count_bytes(map, site, -(int64_t)held);
  if (UNLIKELY(is_unmapped || held >= kLargeBlock)) clear_owner(map, start, held);
  return site;
}

OUT_OF_LINE void* malloc_any_block(size_t bytes, uint64_t return_address, uint64_t stack_pointer) {
  if (!has_allocator()) return allocate_early(bytes);
  return add_block(allocator.malloc(bytes), bytes, return_address, stack_pointer);
}

/* Most blocks of glibc's only change a batch. That case calls nothing, and so saves no registers;
 * all others go the general way. */
HEAP_EXPORT void* malloc(size_t bytes) {
  struct HeapMap* map = followed_heap();
  if (UNLIKELY(map == NULL || !allocator.is_glibc || bytes == 0))
    return malloc_any_block(bytes, THIS_CALL);
  void* block = allocator.malloc(bytes);
  const unsigned site = known_site(THIS_CALL);
  if (UNLIKELY(block == NULL || site == kNoSite)) return add_block(block, bytes, THIS_CALL);
  const size_t held = size_in_glibc(block);
  if (UNLIKELY(!is_nothing_new(map, (uint64_t)block, bytes, site) ||
               !add_to_batch(site, (int64_t)held)))
    return give_to_site(map, block, bytes, held, site);
  return block;
}

OUT_OF_LINE void free_any_block(void* block) {
  if (block == NULL || is_early(block) || !has_allocator()) return;
  struct HeapMap* map = followed_heap();
  if (map != NULL) remove_block(map, (uint64_t)block, size_of(block), false);
  allocator.free(block);
}

HEAP_EXPORT void free(void* block) {
  const struct HeapMap* map = followed_heap();
  const bool is_counted =
      map != NULL && allocator.is_glibc && block != NULL && !is_early(block) &&
      size_in_glibc(block) < kLargeBlock &&
      add_to_batch(heap_site_at(map, (uint64_t)block), -(int64_t)size_in_glibc(block));
  if (UNLIKELY(!is_counted)) {
    free_any_block(block);
  } else {
    allocator.free(block);
  }
}

HEAP_EXPORT void* calloc(size_t count, size_t bytes) {
  if (!has_allocator()) return allocate_early(count * bytes);
  return add_block(allocator.calloc(count, bytes), count * bytes, THIS_CALL);
}

HEAP_EXPORT void* realloc(void* block, size_t bytes) {
  if (!has_allocator() || is_early(block)) {
    void* moved = malloc(bytes);
    const size_t rest =
        block != NULL ? (size_t)(early_memory + sizeof early_memory - (char*)block) : 0;
    if (moved != NULL && rest > 0) memcpy(moved, block, bytes < rest ? bytes : rest);
    return moved;
  }
  struct HeapMap* map = block != NULL ? followed_heap() : NULL;
  const size_t held = map != NULL ? size_of(block) : 0;
  const unsigned site = map != NULL ? remove_block(map, (uint64_t)block, held, false) : kNoSite;
  void* moved = allocator.realloc(block, bytes);
  if (moved == NULL && bytes > 0 && held > 0) give_to_site(map, block, held, held, site);
  return add_block(moved, bytes, THIS_CALL);
}

HEAP_EXPORT int posix_memalign(void** block, size_t alignment, size_t bytes) {
  static void* next;
  if (!has_allocator()) return ENOMEM;
  const int error = NEXT_HEAP(posix_memalign, next)(block, alignment, bytes);
  if (error == 0) add_block(*block, bytes, THIS_CALL);
  return error;
}

HEAP_EXPORT void* aligned_alloc(size_t alignment, size_t bytes) {
  static void* next;
  if (!has_allocator()) return NULL;
  return add_block(NEXT_HEAP(aligned_alloc, next)(alignment, bytes), bytes, THIS_CALL);
}

HEAP_EXPORT void* memalign(size_t alignment, size_t bytes) {
  static void* next;
  if (!has_allocator()) return NULL;
  return add_block(NEXT_HEAP(memalign, next)(alignment, bytes), bytes, THIS_CALL);
}

HEAP_EXPORT void* valloc(size_t bytes) {
  static void* next;
  if (!has_allocator()) return NULL;
  return add_block(NEXT_HEAP(valloc, next)(bytes), bytes, THIS_CALL);
}

/* Null for the allocator's own calls, which may hold its locks. */
static struct HeapMap* heap_for_mapping(uint64_t return_address) {
  return return_address - allocator.code_start < allocator.code_bytes ? NULL : followed_heap();
}

static uint64_t whole_pages(uint64_t bytes) {
  const uint64_t page = (uint64_t)getpagesize();
  return (bytes + page - 1) / page * page;
}

static void add_mapping(uint64_t start, uint64_t bytes, int flags, int fd, uint64_t return_address,
                        uint64_t stack_pointer) {
  struct HeapMap* map = heap_for_mapping(return_address);
  if (map == NULL) return;
  const int saved_errno = errno;
  if ((flags & MAP_FIXED) != 0) count_bytes(map, heap_site_at(map, start), -(int64_t)bytes);
  unsigned site = kStackSite;
  if ((flags & MAP_ANONYMOUS) == 0) {
    site = site_of_file(map, fd);
  } else if ((flags & MAP_STACK) == 0) {
    site = site_of_call(map, return_address, stack_pointer);
  }
  give_to_site(map, (void*)start, bytes, bytes, site);
  errno = saved_errno;
}

/* The next of these three are found by the constructor, since an allocator may call them while it
 * starts, and dlsym may allocate. Until then, the kernel is asked directly. */
static __typeof__(mmap)* next_mmap;
static __typeof__(munmap)* next_munmap;
static __typeof__(mremap)* next_mremap;

__attribute__((constructor)) static void find_mapping_functions(void) {
  void* caches[3] = {0};
  next_mmap = NEXT_HEAP(mmap, caches[0]);
  next_munmap = NEXT_HEAP(munmap, caches[1]);
  next_mremap = NEXT_HEAP(mremap, caches[2]);
}

HEAP_EXPORT void* mmap(void* hint, size_t bytes, int access, int flags, int fd, off_t offset) {
  void* start = next_mmap != NULL ? next_mmap(hint, bytes, access, flags, fd, offset)
                                  : (void*)syscall(SYS_mmap, hint, bytes, (long)access, (long)flags,
                                                   (long)fd, offset);
  if (start != MAP_FAILED) add_mapping((uint64_t)start, whole_pages(bytes), flags, fd, THIS_CALL);
  return start;
}

HEAP_EXPORT __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

HEAP_EXPORT int munmap(void* start, size_t bytes) {
  struct HeapMap* map = heap_for_mapping((uint64_t)__builtin_return_address(0));
  const bool is_valid = whole_pages((uint64_t)start) == (uint64_t)start && bytes >> 48 == 0;
  if (map != NULL && is_valid) remove_block(map, (uint64_t)start, whole_pages(bytes), true);
  return next_munmap != NULL ? next_munmap(start, bytes) : (int)syscall(SYS_munmap, start, bytes);
}

HEAP_EXPORT void* mremap(void* start, size_t bytes, size_t new_bytes, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  void* wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(rest, void*) : NULL;
  va_end(rest);
  struct HeapMap* map =
      bytes >> 48 == 0 ? heap_for_mapping((uint64_t)__builtin_return_address(0)) : NULL;
  const unsigned site =
      map != NULL ? remove_block(map, (uint64_t)start, whole_pages(bytes), true) : kNoSite;
  void* moved = next_mremap != NULL
                    ? next_mremap(start, bytes, new_bytes, flags, wanted)
                    : (void*)syscall(SYS_mremap, start, bytes, new_bytes, (long)flags, wanted);
  const uint64_t kept = whole_pages(moved != MAP_FAILED ? new_bytes : bytes);
  if (map != NULL && kept > 0)
    give_to_site(map, moved != MAP_FAILED ? moved : start, kept, kept, site);
  return moved;
}
