/* A Valgrind tool that counts instructions, operations, branches and cache misses.
 *
 * The code that instrument.c generates calls nothing for an access. It appends an entry to the
 * trace, and replay.c runs each full trace through the model, in a loop that stays in the CPU's own
 * caches. What that finds goes into tallies, which are sent to psrun about once a second. Valgrind
 * runs one thread at a time, so nothing here needs a lock. */
#ifndef PSKIT_SIMULATOR_TOOL_H
#define PSKIT_SIMULATOR_TOOL_H

#include <pub_tool_basics.h>
/* The rest need that one. */
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_tooliface.h>

#include "libpsmeasure/record/data/heap_map.h"
#include "libpsmeasure/record/sources/simulated/channel.h"
#include "simulator/model/branch_predictor.h"
#include "simulator/model/first_level.h"
#include "simulator/model/prefetcher.h"

#define UNUSED __attribute__((unused))

/* options.c */

enum { kDataCache, kInstructionCache, kSecondCache, kThirdCache, kCaches };

struct Options {
  uint32_t counters; /* a bit for each that is wanted */
  bool by_address;
  bool by_stack;
  bool by_data;
  unsigned line_bits;
  struct CacheLevel shapes[kCaches];
  /* These follow from the counters. */
  unsigned levels;
  bool counts_runs;
  bool predicts_branches;
  bool counts_first_level;
};
extern struct Options options;

static inline bool wants(unsigned counter) { return (options.counters >> counter & 1) != 0; }
Bool read_option(const HChar* argument);
void complete_options(void);
/* One of Valgrind's, as the programs that this one executes will get it. */
HChar** passed_option(const HChar* prefix);
void pass_option(const HChar* prefix, ULong value);

/* table.c: from 64 bits to a number other than 0. All zero, it is empty. */

struct Table {
  struct TableSlot* slots;
  size_t size;
  size_t used;
};
/* It is 0 for a new key, and must then be set before the next call. */
uint32_t* table_entry(struct Table* table, uint64_t key);
uint32_t table_find(const struct Table* table, uint64_t key);
void table_clear(struct Table* table);
uint64_t mix(uint64_t hash, uint64_t value);

#define ARRAY(Item) \
  struct {          \
    Item* items;    \
    uint32_t count; \
    uint32_t room;  \
  }
void* make_room(void* items, uint32_t count, uint32_t* room, size_t item_bytes);
/* Gives the new item, which is not yet set. */
#define APPEND(array)                                                                             \
  ((array).items = make_room((array).items, (array).count, &(array).room, sizeof *(array).items), \
   &(array).items[(array).count++])

/* channel.c */

void open_channel(void);
/* Gives the body, to be filled in at once. */
void* add_record(enum SimulatorRecordKind kind, size_t body_bytes, const char* text,
                 size_t text_bytes);
void send_records(void);
/* Sends them, and returns once psrun has read them, or after a second. */
void wait_for_psrun(void);

/* code.c: the mappings that hold code, and the sites in them */

enum SiteKind {
  kSiteRead,
  kSiteWrite,
  kSiteModify,    /* counts as a write, and waits as a read does */
  kSiteFetch,     /* of an instruction */
  kSiteFetchRest, /* of the part of one that lies in the next line */
  kSiteRun,       /* of straight code; its entry's value is 1, or 0 if it was skipped */
  kSiteBranch,    /* whether it was taken */
  kSiteIndirect,  /* the target */
  kSiteCall,      /* these three: the caller's stack pointer */
  kSiteReturn,
  kSiteJump,
};

/* One thing that an instruction does. The same code gets the same sites each time that it is
 * translated. */
struct Site {
  uint64_t context; /* in which `latest` holds; 0 for none */
  uint32_t latest;  /* its tally, or the stack that a call leads to */
  uint8_t kind;
  uint16_t size; /* in bytes; of a run, in pieces */
  union {
    struct Stride stride;
    struct {
      uint32_t first_piece;
      uint32_t counter; /* see counter_of_run() */
    };
  };
  uint64_t address;
};

/* What an instruction adds each time that its run is executed. */
struct Piece {
  uint64_t address;
  uint8_t counts[8]; /* by counter */
};

typedef ARRAY(struct Site) Sites;
typedef ARRAY(struct Piece) Pieces;
extern Sites sites;
extern Pieces pieces;

/* Tells psrun of the mapping, if it is new. The sites that follow are in it. */
void enter_code_at(Addr address);
void announce_all_code(void);
/* Whether the code that was entered last is the heap agent's, which is not counted. */
extern bool is_in_agent;
/* `ordinal` tells the accesses of one instruction apart. */
uint32_t site_at(Addr address, enum SiteKind kind, unsigned size, unsigned ordinal);
/* Of the pieces from `first` on, which are dropped if an equal run has them already. */
uint32_t site_of_run(uint32_t first);

/* threads.c */

struct Frame {
  uint64_t height; /* the caller's stack pointer, as height_of() gives it */
  uint32_t stack;  /* the caller's */
  bool is_signal;
};

struct SimulatedThread {
  uint32_t tid;
  uint32_t place;
  uint64_t region;
  struct FirstLevel first;
  struct CacheLevel second;
  struct CacheLevel third; /* its lines are shared */
  struct Prefetcher prefetcher;
  struct BranchPredictor* predictor;
  uint32_t stack;
  ARRAY(struct Frame) frames;
  Addr stack_bottom;
  Addr stack_bytes;
};
extern struct SimulatedThread* running;

void follow_threads(void);
void switch_to_thread(ThreadId id);
void end_process(void);

/* stacks.c: those of the running thread */

void follow_call(uint32_t site, Addr stack_pointer);
void follow_return(Addr stack_pointer);
void follow_jump(Addr stack_pointer);
void enter_signal_handler(uint32_t site, Addr stack_pointer);
void leave_signal_handler(void);
void announce_stack(uint32_t stack);
void forget_announced_stacks(void);

/* tallies.c */

/* Of a site, in one scope, under one stack, and for one piece of data. */
struct Tally {
  uint32_t site;
  uint32_t scope;
  uint32_t stack;
  uint64_t data;
  uint64_t counts[6]; /* by the last level missed: misses, then those unforeseen. Else one count */
};

typedef ARRAY(struct Tally) Tallies;
extern Tallies tallies;
/* The running thread's scope, shifted to leave room for a stack. It is never 0. */
extern uint64_t running_scope;

void find_tally(uint32_t site, uint64_t context, uint64_t data);
HOT uint64_t* counts_of(uint32_t site) {
  const uint64_t context = running_scope | running->stack;
  if (RARELY(sites.items[site].context != context)) find_tally(site, context, kNoData);
  return tallies.items[sites.items[site].latest].counts;
}

/* The process's own, in its memory; null where it has none. */
extern const struct HeapMap* heap_map;
uint64_t* counts_of_data(uint32_t site, uint64_t address);

/* Where the context seldom changes, generated code counts a run by itself, in this. */
uint64_t* counter_of_run(uint32_t site);
void stop_counting_in_place(void);
/* Around a change of the running thread, or of its region. */
void leave_scope(void);
void enter_scope(void);
/* Only while there are no tallies. */
void forget_scopes(void);
/* Only between two blocks, with the trace replayed. */
void send_tallies(void);
void send_tallies_if_many(void);

/* replay.c */

/* An entry that is no access has this for its reach, so that it never passes for a hit. */
enum { kTagBits = 8, kLongestAccess = 64, kNoAccess = 255 };
enum { kTraceEntries = 1024, kMostEntriesInBlock = 16384 };

struct Entry {
  uint64_t value; /* the address of an access; else as its site's kind says */
  uint64_t tag;   /* the site, and in the low byte the reach: the size, less 1 */
};

void replay_portably(struct Entry* first, const struct Entry* end);
/* Null on other architectures. */
__attribute__((weak)) void replay_with_avx2(struct Entry* first, const struct Entry* end);

/* trace.c */

extern struct Entry trace[];
void start_trace(ThreadId id);
/* And starts it again. */
void replay_trace(void);

/* instrument.c */

IRSB* instrument(VgCallbackClosure* closure, IRSB* original, const VexGuestLayout* layout,
                 const VexGuestExtents* extents, const VexArchInfo* host, IRType guest_word,
                 IRType host_word);
/* From now on the context may change often. Only while a client request is handled. */
void count_runs_in_trace(void);
/* Set once the program has asked for another rounding than to the nearest. */
extern uint64_t rounding_modes;

#endif
