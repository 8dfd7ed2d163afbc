/* Gets a heap map for each process, and tells it of the threads' stacks. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "agent/heap/heap.h"
#include "libpsmeasure/system/handshake.h"
#include "libpsmeasure/system/outer_ids.h"

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#endif

__thread struct HeapThread heap_thread __attribute__((tls_model("initial-exec")));

static struct HeapMap* no_map;
struct HeapMap** heap_map_holder = &no_map;

static pthread_mutex_t heap_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end_key;
static char address_of_psrun[128]; /* the program may change its environment */
static struct PsrunsNamespace psruns_namespace;
static struct HeapDirectory* directory;
static struct HeapMap* childs_map;

void lock_heap(void) {
  heap_thread.is_busy = true;
  pthread_mutex_lock(&heap_mutex);
}

void unlock_heap(void) {
  pthread_mutex_unlock(&heap_mutex);
  heap_thread.is_busy = false;
}

uint64_t monotonic_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void announce_change(const struct HeapMap* map) {
#ifdef VALGRIND_DO_CLIENT_REQUEST_STMT
  VALGRIND_DO_CLIENT_REQUEST_STMT(kHeapRequest, map, 0, 0, 0, 0);
#else
  (void)map;
#endif
}

void report_gap(enum HeapGap gap) {
  if ((directory->gaps & gap) == 0) __atomic_fetch_or(&directory->gaps, gap, __ATOMIC_RELAXED);
}

/* Null where it is refused. The system call passes by the agent's own mmap. */
static void* map_memory(size_t bytes, int flags, int fd, uint64_t offset) {
  const long start = syscall(SYS_mmap, NULL, bytes, (long)(PROT_READ | PROT_WRITE),
                             (long)(flags | MAP_NORESERVE), (long)fd, offset);
  if (start == -1) return NULL;
  madvise((void*)start, bytes, MADV_DONTDUMP);
  return (void*)start;
}

static void unmap_heap_map(struct HeapMap* map) {
  if (map != NULL) syscall(SYS_munmap, map, sizeof *map);
}

/* Null where none is free. */
static struct HeapMap* take_map(void) {
  size_t size = 0;
  const int fd = open_shared_memory(address_of_psrun, &size);
  struct HeapMap* map = NULL;
  for (uint32_t number = 0; fd >= 0 && number < kHeapMaps; ++number) {
    uint32_t* is_taken = &directory->owners[number].is_taken;
    if (__atomic_exchange_n(is_taken, 1, __ATOMIC_ACQUIRE) != 0) continue;
    map = map_memory(sizeof *map, MAP_SHARED, fd, heap_map_offset(number));
    if (map != NULL) map->number = number;
    if (map == NULL) __atomic_store_n(is_taken, 0, __ATOMIC_RELEASE);
    break;
  }
  if (fd >= 0) close(fd);
  if (map == NULL) report_gap(kGapOfMaps);
  return map;
}

static void adopt_map(struct HeapMap* map, bool is_loaded) {
  *heap_map_holder = map;
  announce_change(map);
  if (map == NULL) return;
  struct HeapOwner* owner = &directory->owners[map->number];
  owner->start = monotonic_now();
  owner->loaded_at = is_loaded ? owner->start : 0;
  const pid_t pid = psruns_namespace.is_outer ? outer_ids(&psruns_namespace).pid : getpid();
  __atomic_store_n(&owner->pid, pid, __ATOMIC_RELEASE);
}

static void join_psrun(void) {
  const char* address = getenv(PSKIT_HEAP_VARIABLE);
  size_t size = 0;
  const int fd = address != NULL ? open_shared_memory(address, &size) : -1;
  if (fd < 0) return;
  if (size == heap_map_offset(kHeapMaps)) directory = map_memory(kLargestPage, MAP_SHARED, fd, 0);
  close(fd);
  if (directory == NULL || !check_allocator()) return;
  snprintf(address_of_psrun, sizeof address_of_psrun, "%s", address);
  find_psruns_namespace(&psruns_namespace, address);

  struct HeapMap** holder = map_memory(kLargestPage, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct HeapMap* map = holder != NULL ? take_map() : NULL;
  if (map == NULL) return;
  madvise(holder, kLargestPage, MADV_WIPEONFORK);
  map->site_count = kFirstSite;
  heap_map_holder = holder;
  adopt_map(map, false);
}

void connect_heap(void) {
  static bool has_tried;
  if (has_tried || environ == NULL || !find_allocator()) return;
  has_tried = true;
  const int saved_errno = errno;
  heap_thread.is_busy = true;
  join_psrun();
  heap_thread.is_busy = false;
  errno = saved_errno;
}

/* The parent makes the copy, since it may give its blocks to other sites as soon as it goes on. */
static void before_fork(void) {
  const int saved_errno = errno;
  lock_heap();
  childs_map = *heap_map_holder != NULL ? take_map() : NULL;
  if (childs_map != NULL) copy_heap_map(*heap_map_holder, childs_map);
  errno = saved_errno;
}

static void in_parent(void) {
  unmap_heap_map(childs_map);
  unlock_heap();
}

static struct HeapMap* own_map;

static void in_child(void) {
  const int saved_errno = errno;
  follow_fork(&psruns_namespace);
  adopt_map(childs_map, true);
  unmap_heap_map(own_map);
  own_map = childs_map;
  unlock_heap();
  errno = saved_errno;
}

static void add_own_stack(struct HeapMap* map) {
  /* With no limit, the first thread's would reach down to the next mapping. */
  const size_t most = (size_t)1 << 38;
  pthread_attr_t attributes;
  void* start = NULL;
  size_t bytes = 0;
  heap_thread.is_busy = true;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
  }
  heap_thread.is_busy = false;
  heap_thread.stack_bytes = bytes < most ? bytes : most;
  heap_thread.stack_start = (uint64_t)start + bytes - heap_thread.stack_bytes;
  set_owner(map, heap_thread.stack_start, heap_thread.stack_bytes, kStackSite);
}

static void on_thread_end(void* unused) {
  (void)unused;
  if (followed_heap() != NULL) end_batches(followed_heap());
}

static void watch_threads_and_forks(void) {
  own_map = *heap_map_holder;
  pthread_key_create(&thread_end_key, on_thread_end);
  pthread_atfork(before_fork, in_parent, in_child);
}

static pthread_once_t is_watching = PTHREAD_ONCE_INIT;

__attribute__((constructor)) static void start_heap_agent(void) {
  const int saved_errno = errno;
  connect_heap();
  struct HeapMap* map = followed_heap();
  if (map != NULL) {
    directory->owners[map->number].loaded_at = monotonic_now();
    pthread_once(&is_watching, watch_threads_and_forks);
    add_own_stack(map);
  }
  errno = saved_errno;
}

struct Routine {
  void* (*function)(void*);
  void* argument;
};

__attribute__((noinline)) static struct Routine begin_thread(void* given) {
  const struct Routine routine = *(struct Routine*)given;
  allocator.free(given);
  pthread_setspecific(thread_end_key, &thread_end_key);
  if (followed_heap() != NULL) add_own_stack(followed_heap());
  return routine;
}

/* It ends in a jump, and so is on no stack. */
static void* run_routine(void* given) {
  const struct Routine routine = begin_thread(given);
  return routine.function(routine.argument);
}

HEAP_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                               void* (*function)(void*), void* argument) {
  static void* next;
  struct Routine* routine = followed_heap() != NULL ? allocator.malloc(sizeof *routine) : NULL;
  if (routine == NULL)
    return NEXT_HEAP(pthread_create, next)(thread, attributes, function, argument);
  pthread_once(&is_watching, watch_threads_and_forks);
  *routine = (struct Routine){function, argument};
  const int error = NEXT_HEAP(pthread_create, next)(thread, attributes, run_routine, routine);
  if (error != 0) allocator.free(routine);
  return error;
}

HEAP_EXPORT int dlclose(void* handle) {
  static void* next;
  const int result = NEXT_HEAP(dlclose, next)(handle);
  forget_callers();
  return result;
}

/* AddressSanitizer refuses to start behind a preloaded library. The agent stays out of its way. */
HEAP_EXPORT const char* sanitizer_options(void) __asm__("__asan_default_options");
const char* sanitizer_options(void) { return "verify_asan_link_order=0"; }
