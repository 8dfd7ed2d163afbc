/* The timer channel: a queue of records from sampled threads to whoever drains them, and the
 * sampler that fills it. psrun shares one channel with the agents in all of the program's
 * processes. The library, where it samples alone, gives each thread a private one.
 *
 * The writers are signal handlers, in any number of threads. They cannot take a lock or allocate,
 * and must not make the program wait. So slots are of one size; a writer claims one by advancing
 * `head`, fills it, and stores its kind last; and where the queue is full, the sample is counted as
 * lost. The one reader, a ChannelReader, empties slots in order and advances `tail`. What has been
 * written outlives a crash of the program.
 *
 * It is C, and needs only libc, for the agent. All that is here is async-signal-safe. */
#ifndef PSKIT_TIMER_CHANNEL_H
#define PSKIT_TIMER_CHANNEL_H

#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

#include "libpsmeasure/system/handshake.h"

/* Its value is an address for open_shared_memory(). */
#define PSKIT_CHANNEL_VARIABLE "PS_HWPC_AGENT"

enum { kChannelSlots = 32768, kSlotTextBytes = 40, kStackCopies = 256, kStackCopyBytes = 32768 };

enum SlotKind {
  kSlotEmpty,
  kSlotFirstText, /* text comes in parts, before the slot that it belongs to */
  kSlotMoreText,
  kSlotExec,         /* text: the process's name */
  kSlotThreadStart,  /* values: the parent's pid and tid, and ThreadStart's place */
  kSlotThreadName,   /* text */
  kSlotMapping,      /* values: start, length, file offset; text: the path */
  kSlotSample,       /* values: address, periods elapsed, 1 + the index of its StackCopy */
  kSlotThreadUsage,  /* values: user and system microseconds, minor and major faults, switches */
  kSlotProcessUsage, /* likewise */
  kSlotThreadEnd,
  kSlotSignalTaken, /* the program installed its own handler */
  kSlotNoTimer      /* values: errno */
};

struct Slot {
  uint32_t kind; /* written last */
  int32_t pid;
  int32_t tid;
  uint32_t text_bytes;
  uint64_t time;
  union {
    uint64_t values[kSlotTextBytes / 8];
    char text[kSlotTextBytes];
  } payload;
};

struct StackCopy {
  uint32_t is_taken; /* by an agent; psrun gives it back */
  uint32_t bytes;
  uint64_t registers[32]; /* by DWARF number */
  char stack[kStackCopyBytes];
};

struct Channel {
  uint64_t key;
  uint64_t period_ns; /* 0 for no sampling */
  clockid_t clock;    /* the timers' */
  int32_t only_pid;   /* 0 for every process */
  uint64_t head;      /* slots ever claimed by writers */
  uint64_t tail;      /* slots ever freed by psrun */
  uint64_t lost_samples;
  uint64_t slot_count;   /* a power of two; a private channel ends after so many */
  uint64_t stack_copies; /* how many follow this structure */
  struct Slot slots[kChannelSlots];
};

static inline struct StackCopy* stack_copy(struct Channel* channel, uint64_t index) {
  return (struct StackCopy*)(channel + 1) + index;
}

/* False where the queue is full. */
static inline bool write_slot(struct Channel* channel, pid_t pid, enum SlotKind kind,
                              const void* payload, size_t bytes) {
  uint64_t place = __atomic_load_n(&channel->head, __ATOMIC_RELAXED);
  do {
    if ((int64_t)(place - __atomic_load_n(&channel->tail, __ATOMIC_ACQUIRE)) >=
        (int64_t)channel->slot_count)
      return false;
  } while (!__atomic_compare_exchange_n(&channel->head, &place, place + 1, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED));
  struct Slot* slot = &channel->slots[place & (channel->slot_count - 1)];
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  slot->time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  slot->pid = pid;
  slot->tid = gettid();
  slot->text_bytes = (uint32_t)bytes;
  if (bytes > 0) memcpy(&slot->payload, payload, bytes);
  __atomic_store_n(&slot->kind, (uint32_t)kind, __ATOMIC_RELEASE);
  return true;
}

static inline uint64_t interrupted_address(const void* context) {
#if defined(__x86_64__)
  return (uint64_t)((const ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return ((const ucontext_t*)context)->uc_mcontext.pc;
#else
#error "pskit supports x86-64 and AArch64"
#endif
}

/* From a timer's signal handler. `copy_number` is 1 + the index of its StackCopy, or 0. */
static inline void write_sample(struct Channel* channel, const siginfo_t* info, const void* context,
                                uint64_t copy_number) {
  /* CPU timers are checked once a scheduler tick, so one signal may stand for several periods. */
  const uint64_t periods = 1 + (uint64_t)info->si_overrun;
  const uint64_t values[] = {interrupted_address(context), periods, copy_number};
  if (write_slot(channel, getpid(), kSlotSample, values, sizeof values)) return;
  __atomic_fetch_add(&channel->lost_samples, periods, __ATOMIC_RELAXED);
  if (copy_number != 0)
    __atomic_store_n(&stack_copy(channel, copy_number - 1)->is_taken, 0, __ATOMIC_RELEASE);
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
  delivery._sigev_un._tid = gettid();
  return syscall(SYS_timer_create, channel->clock, &delivery, timer) == 0;
}

static inline struct itimerspec timer_schedule(const struct Channel* channel) {
  const struct timespec period = {(time_t)(channel->period_ns / 1000000000),
                                  (long)(channel->period_ns % 1000000000)};
  const struct itimerspec schedule = {period, period};
  return schedule;
}

#endif
