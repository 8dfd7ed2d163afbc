/* The timer channel: a queue of records from sampled threads to whoever drains them, and the
 * sampler that fills it. psrun shares one channel with the agents in all of the program's
 * processes. The library, where it samples alone, gives each thread a private one.
 *
 * The writers are signal handlers, in any number of threads. They cannot take a lock or allocate,
 * and must not make the program wait. So slots are of one size, and a writer claims the one at
 * `head` by changing its state, fills it, and marks it ready. Where the queue is full, the sample
 * is counted as lost. The one reader, a ChannelReader, empties slots in order and advances `tail`.
 * What has been written outlives a crash of the program.
 *
 * A writer may be stopped or killed with a slot in its hands. That slot stays its own, and the
 * others go round it. The claim itself says what the sample weighs, so the reader can count it as
 * lost if it never comes.
 *
 * It is C, and needs only libc, for the agent. All that is here is async-signal-safe. A handler
 * calls nothing that a sanitizer intercepts, not even memcpy: it may have interrupted the
 * sanitizer. */
#ifndef PSKIT_TIMER_CHANNEL_H
#define PSKIT_TIMER_CHANNEL_H

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#include "libpsmeasure/system/handshake.h"
#include "libpsmeasure/system/outer_ids.h"
#include "libpsmeasure/system/thread_id.h"

/* Its value is an address for open_shared_memory(). */
#define PSKIT_CHANNEL_VARIABLE "PS_HWPC_AGENT"
/* Lets AddressSanitizer start behind the agent. */
#define PSKIT_ASAN_OPTION "verify_asan_link_order=0"

#ifdef __cplusplus
extern "C" {
#endif
/* glibc's other name for sigaction, which sanitizers leave alone. ThreadSanitizer would hold each
 * signal back until the program next called it, and drop those that came meanwhile. */
int unintercepted_sigaction(int number, const struct sigaction* action,
                            struct sigaction* before) __asm__("__sigaction");
#ifdef __cplusplus
}
#endif

enum { kChannelSlots = 32768, kSlotTextBytes = 40, kStackCopies = 256, kStackCopyBytes = 32768 };

enum SlotKind {
  kSlotFirstText, /* text comes in parts, before the slot that it belongs to */
  kSlotMoreText,
  kSlotExec,         /* text: the process's name */
  kSlotThreadStart,  /* values: the parent's pid and tid, and ThreadStart's place */
  kSlotThreadName,   /* text */
  kSlotMapping,      /* values: start, length, file offset, device, inode; text: the path */
  kSlotSample,       /* values: address, 1 + the index of its StackCopy */
  kSlotThreadUsage,  /* values: user and system microseconds, minor and major faults, switches */
  kSlotProcessUsage, /* likewise */
  kSlotThreadEnd,
  kSlotLoss,       /* values: how many of `lost_samples` were this thread's, since it last said */
  kSlotUnknownCode /* values: an address whose mapping the agent could not read, errno */
};

enum SlotPhase {
  kSlotFree,
  kSlotClaimed,
  kSlotReady,
  kSlotSpent /* read late; it is free again once the reader has come round to it */
};

/* One word, which changes atomically. */
union SlotState {
  struct {
    uint32_t periods; /* that a sample stands for; else 0 */
    uint16_t lap;     /* of the queue, so that a slow writer cannot claim a place that has passed */
    uint8_t phase;
    uint8_t kind;
  } fields;
  uint64_t word;
};

struct Slot {
  uint64_t state; /* a SlotState */
  int32_t pid;
  int32_t tid;
  uint64_t time;
  union {
    uint64_t values[kSlotTextBytes / 8];
    char text[kSlotTextBytes]; /* padded with nulls */
  } payload;
};

/* Beyond the top of the stack, a sample copies a few windows: the far ends of large frames. */
enum { kWindowBytes = 4096, kFrameWindows = 4, kWantedPages = 12, kWantedLists = 256 };

struct Window {
  uint64_t address;
  uint64_t bytes;
  char memory[kWindowBytes];
};

struct StackCopy {
  uint32_t is_taken; /* by an agent; psrun gives it back */
  uint32_t bytes;
  uint64_t registers[32]; /* by DWARF number */
  uint32_t is_at_fault;
  uint32_t window_count;
  char stack[kStackCopyBytes];
  struct Window windows[kFrameWindows + kWantedPages];
};

struct Channel {
  uint64_t key;
  uint64_t period_ns; /* 0 for no sampling */
  clockid_t clock;    /* the timers' */
  int32_t only_pid;   /* 0 for every process */
  uint64_t head;      /* slots ever claimed by writers */
  uint64_t tail;      /* slots ever freed by psrun */
  uint64_t lost_samples;
  uint64_t lost_records;    /* of the lives of threads and processes */
  int32_t signal_was_taken; /* a program installed its own handler */
  int32_t timer_error;      /* the errno of a thread that got no timer */
  uint64_t slot_count;      /* a power of two; a private channel ends after so many */
  uint64_t stack_copies;    /* how many follow this structure */
  uint64_t copies_only_registers;
  /* The pages that psrun found it needs, or 0. Each list serves the tids with that remainder. */
  uint64_t wanted_pages[kWantedLists][kWantedPages];
  struct Slot slots[kChannelSlots];
};

PSKIT_IN_HANDLER static inline struct StackCopy* stack_copy(struct Channel* channel,
                                                            uint64_t index) {
  return (struct StackCopy*)(channel + 1) + index;
}

PSKIT_IN_HANDLER static inline union SlotState free_state(uint64_t place, uint64_t slot_count) {
  union SlotState state;
  state.word = 0;
  state.fields.lap = (uint16_t)(place / slot_count);
  return state;
}

/* Null where the queue is full. Samples leave the last quarter to the other records, which say
 * whose the samples are. */
PSKIT_IN_HANDLER static inline struct Slot* claim_slot(struct Channel* channel, enum SlotKind kind,
                                                       uint32_t periods) {
  const uint64_t count = channel->slot_count;
  const uint64_t room = kind == kSlotSample || kind == kSlotLoss ? count - count / 4 : count;
  for (;;) {
    uint64_t place = __atomic_load_n(&channel->head, __ATOMIC_ACQUIRE);
    if ((int64_t)(place - __atomic_load_n(&channel->tail, __ATOMIC_ACQUIRE)) >= (int64_t)room)
      return NULL;
    struct Slot* slot = &channel->slots[place & (count - 1)];
    union SlotState state = free_state(place, count);
    uint64_t unclaimed = state.word;
    state.fields.periods = periods;
    state.fields.phase = kSlotClaimed;
    state.fields.kind = (uint8_t)kind;
    const bool is_ours = __atomic_compare_exchange_n(&slot->state, &unclaimed, state.word, false,
                                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
    /* Whoever has the slot, no writer waits for it to move the head on. */
    __atomic_compare_exchange_n(&channel->head, &place, place + 1, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_RELAXED);
    if (is_ours) return slot;
  }
}

PSKIT_IN_HANDLER static inline void fill_slot(struct Slot* slot, struct TaskIds ids,
                                              const void* payload, size_t bytes) {
  struct timespec now;
  syscall(SYS_clock_gettime, (long)CLOCK_MONOTONIC, &now);
  slot->time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  slot->pid = ids.pid;
  slot->tid = ids.tid;
  volatile char* to = slot->payload.text; /* or the compiler would call memcpy */
  for (size_t i = 0; i < kSlotTextBytes; ++i)
    to[i] = (char)(i < bytes ? ((const char*)payload)[i] : 0);
  union SlotState state;
  state.word = __atomic_load_n(&slot->state, __ATOMIC_RELAXED);
  state.fields.phase = kSlotReady;
  __atomic_store_n(&slot->state, state.word, __ATOMIC_RELEASE);
}

PSKIT_IN_HANDLER static inline uint64_t interrupted_address(const void* context) {
#if defined(__x86_64__)
  return (uint64_t)((const ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return ((const ucontext_t*)context)->uc_mcontext.pc;
#else
#error "pskit supports x86-64 and AArch64"
#endif
}

/* CPU timers are checked once a scheduler tick, so one signal may stand for several periods. */
PSKIT_IN_HANDLER static inline uint32_t periods_of(const siginfo_t* info) {
  return 1 + (uint32_t)info->si_overrun;
}

/* Null where the queue is full; the sample is then counted as lost. */
PSKIT_IN_HANDLER static inline struct Slot* claim_sample(struct Channel* channel,
                                                         uint32_t periods) {
  struct Slot* slot = claim_slot(channel, kSlotSample, periods);
  if (slot == NULL) __atomic_fetch_add(&channel->lost_samples, periods, __ATOMIC_RELEASE);
  return slot;
}

/* `copy_number` is 1 + the index of its StackCopy, or 0. */
PSKIT_IN_HANDLER static inline void fill_sample(struct Slot* slot, struct TaskIds ids,
                                                uint64_t address, uint64_t copy_number) {
  const uint64_t values[] = {address, copy_number};
  fill_slot(slot, ids, values, sizeof values);
}

/* A timer, not yet running, whose signal goes to the calling thread with `value`. Raw system calls
 * keep librt, and libc's own bookkeeping, out of it. */
static inline bool create_thread_timer(const struct Channel* channel, int signal_number, int value,
                                       int* timer) {
  struct sigevent delivery;
  memset(&delivery, 0, sizeof delivery);
  delivery.sigev_notify = SIGEV_THREAD_ID;
  delivery.sigev_signo = signal_number;
  delivery.sigev_value.sival_int = value;
  delivery._sigev_un._tid = current_tid();
  return syscall(SYS_timer_create, channel->clock, &delivery, timer) == 0;
}

static inline struct itimerspec timer_schedule(const struct Channel* channel) {
  const struct timespec period = {(time_t)(channel->period_ns / 1000000000),
                                  (long)(channel->period_ns % 1000000000)};
  const struct itimerspec schedule = {period, period};
  return schedule;
}

#endif
