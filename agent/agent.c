/* Follows the lives of the process and its threads. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/agent.h"

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_key_t thread_end_key;
static void* next_pthread_create;
static void* next_dlclose;
static void* next_exit;
/* Threads are numbered by their creator, since they need not begin to run in that order. */
static uint64_t threads_created;
static AGENT_THREAD_LOCAL uint64_t forking_thread[3];
static AGENT_THREAD_LOCAL uint64_t sent_name[2];

void* next_function(const char* name, void** cache) {
  void* function = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (function == NULL) {
    function = dlsym(RTLD_NEXT, name);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

/* A name is 16 bytes, padded with nulls. */
static void read_name(uint64_t* name) { syscall(SYS_prctl, (long)PR_GET_NAME, name); }

static void announce_exec(void) {
  read_name(sent_name);
  send_text((const char*)sent_name, sizeof sent_name, true);
  send_once(kSlotExec, NULL, 0);
}

void announce_new_thread_name(void) {
  uint64_t name[] = {sent_name[0], sent_name[1]};
  read_name(name);
  if (name[0] == sent_name[0] && name[1] == sent_name[1]) return;
  if (!send_text((const char*)name, sizeof name, true) || !send_values(kSlotThreadName, NULL, 0))
    return;
  sent_name[0] = name[0];
  sent_name[1] = name[1];
}

static uint64_t microseconds(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

static void send_usage(enum SlotKind kind, int who) {
  struct rusage usage;
  if (getrusage(who, &usage) != 0) return;
  const uint64_t values[] = {microseconds(usage.ru_utime), microseconds(usage.ru_stime),
                             (uint64_t)usage.ru_minflt, (uint64_t)usage.ru_majflt,
                             (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw)};
  send_once(kind, values, 5);
}

static void finish_thread(void) {
  stop_thread_timer();
  announce_new_thread_name();
  send_usage(kSlotThreadUsage, RUSAGE_THREAD);
}

static void on_thread_end(void* unused) {
  (void)unused;
  finish_thread();
  release_signal_stack();
  /* The first thread's end is the process's to tell, since the others may go on. */
  if (current_tid() != getpid()) send_once(kSlotThreadEnd, NULL, 0);
}

__attribute__((destructor)) static void on_process_end(void) {
  if (current_channel() == NULL) return;
  finish_thread();
  send_usage(kSlotProcessUsage, RUSAGE_SELF);
}

static void before_fork(void) {
  forking_thread[0] = (uint64_t)task_ids().pid;
  forking_thread[1] = (uint64_t)task_ids().tid;
}

static void in_forked_child(void) {
  const int saved_errno = errno;
  adopt_channel_after_fork();
  forget_timers_after_fork();
  forget_mappings();
  threads_created = 0;
  send_once(kSlotThreadStart, forking_thread, 3);
  start_thread_timer();
  errno = saved_errno;
}

static void set_up(void) {
  next_function("_exit", &next_exit); /* a signal handler may call it, and must not call dlsym */
  if (!connect_to_psrun()) return;
  pthread_key_create(&thread_end_key, on_thread_end);
  pthread_atfork(before_fork, NULL, in_forked_child);
  announce_exec();
  announce_mapping_of(getauxval(AT_ENTRY)); /* psrun takes the first mapping for the executable */
  if (current_channel() != NULL && current_channel()->stack_copies > 0) announce_all_code();
  install_handler();
  start_thread_timer();
}

/* Another library's constructor may start a thread before this one has run. */
__attribute__((constructor)) void start_agent(void) {
  const int saved_errno = errno;
  pthread_once(&started, set_up);
  errno = saved_errno;
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
  uint64_t origin[3]; /* the values of kSlotThreadStart */
  bool blocks_signal;
};

static void* run_thread(void* data) {
  const struct ThreadStart start = *(struct ThreadStart*)data;
  free(data);
  send_once(kSlotThreadStart, start.origin, 3);
  pthread_setspecific(thread_end_key, &thread_end_key);
  unblock_signal_behind_program(start.blocks_signal);
  start_thread_timer();
  return start.function(start.argument);
}

AGENT_EXPORT int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                void* (*function)(void*), void* argument) {
  start_agent();
  struct ThreadStart* start = current_channel() != NULL ? malloc(sizeof *start) : NULL;
  if (start == NULL)
    return NEXT(pthread_create, next_pthread_create)(thread, attributes, function, argument);
  const struct TaskIds parent = task_ids();
  const uint64_t place = __atomic_add_fetch(&threads_created, 1, __ATOMIC_RELAXED);
  *start = (struct ThreadStart){function,
                                argument,
                                {(uint64_t)parent.pid, (uint64_t)parent.tid, place},
                                program_blocks_signal()};
  const int error =
      NEXT(pthread_create, next_pthread_create)(thread, attributes, run_thread, start);
  if (error != 0) free(start);
  return error;
}

/* Another library may be loaded at the same address. */
AGENT_EXPORT int dlclose(void* handle) {
  const int result = NEXT(dlclose, next_dlclose)(handle);
  forget_mappings();
  return result;
}

/* Shells, and most forked children, end without running destructors. */
AGENT_EXPORT void _exit(int status) {
  on_process_end();
  /* A sanitizer has one too, which sets the status by what it has found. */
  if (next_exit != NULL) NEXT(_exit, next_exit)(status);
  for (;;) syscall(SYS_exit_group, status);
}

AGENT_EXPORT void _Exit(int status) { _exit(status); }

/* AddressSanitizer refuses to start behind a preloaded library, lest that replace malloc. The agent
 * does not, and passes on the calls that both wrap. */
AGENT_EXPORT const char* sanitizer_options(void) __asm__("__asan_default_options");
__attribute__((no_sanitize("address"))) const char* sanitizer_options(void) {
  return PSKIT_ASAN_OPTION;
}
