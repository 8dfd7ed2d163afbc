/* Threads and processes: what each has of the model, and what psrun is told of them. */
#include "simulator/tool/tool.h"
/* After the basics. */
#include <pub_tool_threadstate.h>
#include <pub_tool_vki.h>
#include <pub_tool_xarray.h>
/* After those. */
#include <pub_tool_clientstate.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_replacemalloc.h>

struct SimulatedThread* running;

static struct SimulatedThread** threads; /* by Valgrind's id */
static uint32_t created_threads;
static uint32_t live_threads;
static CacheLine* shared_lines;
static uint16_t shared_hints[kHints];

/* A set then lies in as few of the real cache's lines as it can. */
static void* aligned_zeros(size_t bytes) {
  return VG_(memset)(VG_(cli_malloc)(64, bytes), 0, bytes);
}

static void free_thread(ThreadId id) {
  struct SimulatedThread* thread = threads[id];
  if (thread == NULL) return;
  if (options.levels >= 1) VG_(cli_free)(thread->first.keys);
  if (options.levels >= 2) VG_(cli_free)(thread->second.lines);
  if (thread->predictor != NULL) VG_(free)(thread->predictor);
  if (thread->frames.items != NULL) VG_(free)(thread->frames.items);
  VG_(free)(thread);
  threads[id] = NULL;
}

static void create_thread(ThreadId parent, ThreadId id) {
  free_thread(id); /* of a creation that failed, or of the process that this one was forked from */
  struct SimulatedThread* thread = threads[id] = VG_(calloc)("thread", 1, sizeof *thread);
  thread->place = parent != VG_INVALID_THREADID ? ++created_threads : 0;
  thread->first = first_level_of(options.shapes[kDataCache], options.shapes[kInstructionCache]);
  if (options.levels >= 1)
    place_first_level(&thread->first, aligned_zeros(first_level_bytes(&thread->first)),
                      shared_hints);
  thread->second = options.shapes[kSecondCache];
  if (options.levels >= 2) thread->second.lines = aligned_zeros(cache_bytes(&thread->second));
  thread->third = options.shapes[kThirdCache];
  thread->third.lines = shared_lines;
  if (options.predicts_branches)
    thread->predictor = VG_(calloc)("predictor", 1, sizeof *thread->predictor);
}

static void tell(enum SimulatorRecordKind kind, const struct SimulatedThread* thread,
                 const char* text, size_t text_bytes) {
  struct ThreadRecord* record = add_record(kind, sizeof *record, text, text_bytes);
  *record = (struct ThreadRecord){thread->tid, thread->place};
}

/* Of the calling thread. */
static void tell_name(const struct SimulatedThread* thread) {
  char name[16] = "";
  VG_(prctl)(VKI_PR_GET_NAME, (Addr)name, 0, 0, 0);
  tell(kRecordThreadName, thread, name, VG_(strlen)(name));
}

static void tell_of_process(enum SimulatorRecordKind kind, const struct SimulatedThread* thread) {
  XArray* text = VG_(newXA)(VG_(malloc), "arguments", VG_(free), 1);
  for (Word i = -1; i < VG_(sizeXA)(VG_(args_for_client)); ++i) {
    const HChar* word =
        i < 0 ? VG_(args_the_exename) : *(HChar**)VG_(indexXA)(VG_(args_for_client), i);
    VG_(addBytesToXA)(text, word, (Word)VG_(strlen)(word) + 1);
  }
  /* This tells the padding from empty arguments. */
  VG_(addBytesToXA)(text, ".", 1);
  tell(kind, thread, VG_(indexXA)(text, 0), (size_t)VG_(sizeXA)(text));
  VG_(deleteXA)(text);
}

/* The auxiliary vector follows the environment. */
static Addr entry_point(void) {
  enum { kEntryPoint = 9 };
  const Addr* word = (const Addr*)VG_(client_envp);
  while (*word != 0) ++word;
  for (++word; word[0] != 0; word += 2) {
    if (word[0] == kEntryPoint) return word[1];
  }
  return 0;
}

static void start_thread(ThreadId id) {
  struct SimulatedThread* thread = threads[id];
  ++live_threads;
  thread->stack_bytes = VG_(thread_get_stack_size)(id);
  thread->stack_bottom = VG_(thread_get_stack_max)(id) - thread->stack_bytes;
  if (thread->place == 0) {
    /* As the kernel would have named it, had it not run this tool. */
    VG_(prctl)(VKI_PR_SET_NAME, (Addr)VG_(basename)(VG_(args_the_exename)), 0, 0, 0);
    tell_of_process(kRecordExec, thread);
    enter_code_at(entry_point());
  } else {
    thread->tid = (uint32_t)VG_(gettid)();
    tell(kRecordThreadStart, thread, NULL, 0);
  }
  tell_name(thread);
  send_records();
}

void switch_to_thread(ThreadId id) {
  if (running == threads[id]) return;
  leave_scope();
  running = threads[id];
  enter_scope();
}

static void end_thread(ThreadId id) {
  switch_to_thread(id);
  send_tallies();
  tell_name(running);
  /* The last one ends with the process, after Valgrind's last words. */
  if (--live_threads == 0) return;
  tell(kRecordThreadEnd, running, NULL, 0);
  send_records();
  running = NULL;
  forget_scopes();
  free_thread(id);
}

void end_process(void) {
  send_tallies();
  add_record(kRecordProcessEnd, sizeof(struct ThreadRecord), NULL, 0);
  send_records();
}

static void before_fork(ThreadId id) {
  switch_to_thread(id);
  send_tallies();
}

static void start_forked_child(ThreadId id) {
  running = threads[id];
  running->tid = running->place = created_threads = 0;
  running->region = 0;
  live_threads = 1;
  tell_of_process(kRecordFork, running);
  tell_name(running);
  announce_all_code();
  forget_announced_stacks();
  forget_scopes();
  send_records();
}

void follow_threads(void) {
  threads = VG_(calloc)("threads", VG_N_THREADS, sizeof(struct SimulatedThread*));
  if (options.levels == 3) shared_lines = aligned_zeros(cache_bytes(&options.shapes[kThirdCache]));
  VG_(track_pre_thread_ll_create)(create_thread);
  VG_(track_pre_thread_first_insn)(start_thread);
  VG_(track_pre_thread_ll_exit)(end_thread);
  VG_(atfork)(before_fork, NULL, start_forked_child);
}
