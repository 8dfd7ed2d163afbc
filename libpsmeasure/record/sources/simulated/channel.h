/* What the simulator tells psrun. It is C, for the simulator.
 *
 * All simulated processes inherit one socket, which is also Valgrind's log. So a process needs no
 * file and no rights, it cannot overwrite what it has sent, and the kernel tells psrun who sent
 * each packet, in psrun's own PID namespace. A packet is either text of the log, or kPacketMark and
 * then whole records. */
#ifndef PSKIT_SIMULATOR_CHANNEL_H
#define PSKIT_SIMULATOR_CHANNEL_H

#include <stdint.h>

enum { kPacketBytes = 32768, kMostTextBytes = 4096 };
static const uint64_t kPacketMark = 0x0174696b73700000;

/* Those up to kCounterSingleOps follow from how often an instruction ran. */
enum SimulatorCounter {
  kCounterInstructions,
  kCounterReads,
  kCounterWrites,
  kCounterConditional,
  kCounterUnconditional,
  kCounterDoubleOps,
  kCounterSingleOps,
  kCounterMispredicted,
  kCounterMispredictedIndirect,
  /* Each of these is followed by its kin for levels 2 and 3. */
  kCounterFetchMisses,
  kCounterReadMisses = kCounterFetchMisses + 3,
  kCounterWriteMisses = kCounterReadMisses + 3,
  kCounterDemandMisses = kCounterWriteMisses + 3,
  kSimulatorCounters = kCounterDemandMisses + 3
};

enum SimulatorRecordKind {
  kRecordExec,        /* ThreadRecord, then the arguments */
  kRecordFork,        /* the same. A child tells all again, so it needs nothing of its parent's */
  kRecordThreadStart, /* ThreadRecord */
  kRecordThreadName,  /* ThreadRecord, then the name */
  kRecordThreadEnd,   /* ThreadRecord */
  kRecordProcessEnd,  /* ThreadRecord */
  kRecordCode,        /* CodeRecord, then the path */
  kRecordCall,        /* CallRecord */
  kRecordScope,       /* ScopeRecord */
  kRecordCount,       /* CountRecord */
  kRecordCommit,      /* ThreadRecord. The counts since the last one agree with each other */
};

/* A body follows, and then any text, padded with NULs to a multiple of 8 bytes. */
struct RecordHead {
  uint32_t kind;
  uint32_t bytes; /* of the body and text */
};

struct ThreadRecord {
  uint32_t tid;   /* as the process sees it; 0 for its first thread */
  uint32_t place; /* from 1, among the threads that the process has created */
};

struct CodeRecord {
  uint64_t start;
  uint64_t length;
  uint64_t file_offset;
  uint64_t device;
  uint64_t inode;
};

/* A stack is a number. These two need no record. */
enum { kEmptyStack, kTruncatedStack, kFirstStack, kStackBits = 20 };

struct CallRecord {
  uint32_t stack;
  uint32_t caller;
  uint64_t address; /* within the call instruction */
};

/* A thread in a region. They are numbered from 0, afresh after each commit. */
struct ScopeRecord {
  uint64_t tid;
  uint64_t region; /* its node in the region memory; 0 for none */
};

/* What a miss touched, where that is asked for: none for an instruction's own, or a site of a heap
 * map, or else the address. */
static const uint64_t kNoData = 0;
static const uint64_t kSiteMark = (uint64_t)1 << 63;
enum { kMapShift = 16 };

/* To be added to those before. */
struct CountRecord {
  uint64_t address;
  uint64_t data;
  uint64_t amount;
  uint32_t scope;
  uint32_t stack : 24;
  uint32_t counter : 8;
};

/* Valgrind reserves the main stack whole, so it needs a size even where there is no limit. */
static inline uint64_t simulated_stack_bytes(uint64_t limit) {
  const uint64_t least = (uint64_t)1 << 20;
  const uint64_t most = (uint64_t)1 << 34;
  if (limit < least) return least;
  return limit < most ? limit : most;
}

/* Lines of the log that are ours. */
#define PSKIT_LOG_LONG_DOUBLE "pskit: x87 arithmetic"
#define PSKIT_LOG_ROUNDING "pskit: rounding mode"
#define PSKIT_LOG_RENAMED "pskit: argv[0] is lost"
#define PSKIT_LOG_32_BIT "pskit: 32-bit program"

#endif
