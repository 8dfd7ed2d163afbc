/* Makes a site for each new stack that allocates, and for each file that is mapped. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

#include "agent/heap/heap.h"

struct Caller callers[kCallers];
uint32_t caller_slots[kCallerSlots];
/* Roots are numbers that no caller has. */
enum { kRootOfFiles = kCallers, kFirstRoot };
uint32_t root_caller = kFirstRoot;
static uint32_t last_caller;
/* No plain return address equals its own. */
const struct Caller no_caller = {.address = UINT64_MAX};

void forget_callers(void) { __atomic_add_fetch(&root_caller, 1, __ATOMIC_RELAXED); }

struct Trace {
  uint64_t stack_pointer; /* at the allocating call; the frames below it are the agent's */
  unsigned depth;
  bool ends_in_recursion; /* its last frame is of a function that an earlier one is of */
  uint64_t frame_pointer; /* of the latest frame */
  struct {
    uint64_t address;
    uint64_t function;
    uint32_t offset; /* of the word that holds `address`, or kLastFrame where that is unknown */
  } frames[kSiteFrames];
};

/* `stack_pointer` is that of the frame which `address` returns to. */
static uint32_t offset_of_return(const struct Trace* trace, uint64_t address,
                                 uint64_t stack_pointer) {
#ifdef __x86_64__
  const uint64_t word = stack_pointer - 8;
#else
  const uint64_t word = trace->frame_pointer + 8;
#endif
  const bool is_there = word >= trace->stack_pointer && word < stack_pointer && word % 8 == 0 &&
                        word - trace->stack_pointer < kLastFrame &&
                        plain_return(*(const uint64_t*)word) == address;
  return is_there ? (uint32_t)(word - trace->stack_pointer) : kLastFrame;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context* context, void* argument) {
  struct Trace* trace = argument;
  int is_in_signal = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &is_in_signal);
  const uint64_t stack_pointer = _Unwind_GetCFA(context);
  if (trace->depth == 0 && stack_pointer < trace->stack_pointer) return _URC_NO_REASON;
  if (address == 0 || is_in_signal) return _URC_END_OF_STACK;
  const uint64_t function = _Unwind_GetRegionStart(context);
  const uint32_t offset = offset_of_return(trace, address, stack_pointer);
  if (trace->depth > 0 && offset == kLastFrame) return _URC_END_OF_STACK;
  for (unsigned i = 0; i < trace->depth; ++i)
    trace->ends_in_recursion |= trace->frames[i].function == function;
  trace->frames[trace->depth].address = address;
  trace->frames[trace->depth].function = function;
  trace->frames[trace->depth].offset = offset;
#ifdef __aarch64__
  trace->frame_pointer = _Unwind_GetGR(context, 29);
#endif
  const bool is_done = ++trace->depth == kSiteFrames || trace->ends_in_recursion;
  return is_done ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* To be filled in, and then published. Null where there is no room. */
static struct HeapSite* next_site(struct HeapMap* map) {
  if (map->site_count < kMixedSites) return &map->sites[map->site_count];
  report_gap(kGapOfRoom);
  return NULL;
}

static unsigned publish_site(struct HeapMap* map) {
  map->sites[map->site_count].time = monotonic_now();
  return __atomic_fetch_add(&map->site_count, 1, __ATOMIC_RELEASE);
}

/* Of the first `depth` frames, which lead to `caller`. */
static unsigned site_of_frames(struct HeapMap* map, struct Caller* caller,
                               const struct Trace* trace, unsigned depth) {
  if (caller->site != kNoSite) return caller->site;
  struct HeapSite* site = next_site(map);
  if (site == NULL) return caller->site = kUntoldSite;
  site->depth = depth;
  for (unsigned i = 0; i < depth; ++i) site->of.returns[i] = trace->frames[i].address;
  return caller->site = publish_site(map);
}

static bool has_room_for_callers(void) { return last_caller + kSiteFrames < kCallers; }

/* Other threads may find it as soon as this returns. */
static struct Caller* publish_caller(struct Caller caller) {
  struct Caller* published = &callers[++last_caller];
  *published = caller;
  unsigned probe = 0;
  while (*caller_slot(caller.callee, caller.address, probe) != 0) ++probe;
  __atomic_store_n(caller_slot(caller.callee, caller.address, probe), last_caller,
                   __ATOMIC_RELEASE);
  if (caller.callee < kCallers && callers[caller.callee].likely_caller == &no_caller)
    __atomic_store_n(&callers[caller.callee].likely_caller, published, __ATOMIC_RELEASE);
  return published;
}

static unsigned add_trace(struct HeapMap* map, const struct Trace* trace) {
  uint32_t callee = root_caller;
  for (unsigned i = 0;; ++i) {
    const bool is_last = i + 1 == trace->depth;
    const uint32_t next_return = is_last ? kLastFrame : trace->frames[i + 1].offset;
    struct Caller* caller = known_caller(callee, trace->frames[i].address);
    if (caller == NULL) {
      struct Caller made = {trace->frames[i].address, &no_caller, callee, next_return, kNoSite};
      /* All the levels of a recursion are one site. */
      if (is_last && trace->ends_in_recursion) {
        made.site = site_of_frames(map, &callers[callee], trace, i);
      } else if (is_last) {
        site_of_frames(map, &made, trace, i + 1);
      }
      caller = publish_caller(made);
    } else if (caller->next_return != next_return && caller->next_return != kLastFrame) {
      /* The size of this frame varies, so its callers cannot be told apart. */
      site_of_frames(map, caller, trace, i + 1);
      __atomic_store_n(&caller->next_return, kLastFrame, __ATOMIC_RELEASE);
    }
    if (caller->next_return == kLastFrame) return caller->site;
    callee = (uint32_t)(caller - callers);
  }
}

unsigned learn_site(struct HeapMap* map, uint64_t return_address, uint64_t stack_pointer) {
  if (!has_room_for_callers()) {
    report_gap(kGapOfRoom);
    return kUntoldSite;
  }
  const int saved_errno = errno;
  struct Trace trace = {.stack_pointer = stack_pointer};
  heap_thread.is_busy = true;
  _Unwind_Backtrace(add_frame, &trace);
  if (trace.depth == 0 || trace.frames[0].address != return_address) {
    trace = (struct Trace){.depth = 1};
    trace.frames[0].address = return_address;
  }
  lock_heap();
  const unsigned site = has_room_for_callers() ? add_trace(map, &trace) : kUntoldSite;
  unlock_heap();
  errno = saved_errno;
  return site;
}

unsigned site_of_file(struct HeapMap* map, int fd) {
  struct stat file;
  if (fstat(fd, &file) != 0) return kUntoldSite;
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  struct HeapSite found = {0};
  if (readlink(link, found.of.path, sizeof found.of.path - 1) <= 0) return kUntoldSite;
  uint64_t key = file.st_ino;
  for (const char* c = found.of.path; *c != '\0'; ++c) key = key * 1000003 + (unsigned char)*c;

  lock_heap();
  const struct Caller* known = known_caller(kRootOfFiles, key);
  struct HeapSite* site = known == NULL && has_room_for_callers() ? next_site(map) : NULL;
  if (site != NULL) {
    *site = found;
    known = publish_caller(
        (struct Caller){key, &no_caller, kRootOfFiles, kLastFrame, publish_site(map)});
  }
  unlock_heap();
  return known != NULL ? known->site : kUntoldSite;
}
