/* The memory that psrun shares with its agents: one queue, written by every thread of every
 * measured process, and read by psrun. What is in it outlives a crash of the program. */
#ifndef PSKIT_TIMER_CHANNEL_H
#define PSKIT_TIMER_CHANNEL_H

#include <stdint.h>

/* "PATH KEY": the file to map, and the number that shows it to be this run's. */
#define PSKIT_CHANNEL_VARIABLE "PS_HWPC_AGENT"

enum { kChannelSlots = 32768, kSlotTextBytes = 40, kStackCopies = 256, kStackCopyBytes = 32768 };

enum SlotKind {
  kSlotEmpty,
  kSlotFirstText, /* text comes in parts, before the slot that it belongs to */
  kSlotMoreText,
  kSlotExec,         /* text: the process's name */
  kSlotThreadStart,  /* values: the parent's pid and tid */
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
  uint64_t period_ns;      /* 0 for no sampling */
  uint32_t user_time_only; /* the timers' clock */
  int32_t only_pid;        /* 0 for every process */
  uint64_t head;           /* slots ever claimed by writers */
  uint64_t tail;           /* slots ever freed by psrun */
  uint64_t lost_samples;
  uint64_t stack_copies; /* how many follow this structure */
  struct Slot slots[kChannelSlots];
};

static inline struct StackCopy* stack_copy(struct Channel* channel, uint64_t index) {
  return (struct StackCopy*)(channel + 1) + index;
}

#endif
