/* Follows the lives of the process and its threads. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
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
/* Threads are numbered by their creator, since they need not begin to run in that order. */
static uint64_t threads_created;
static AGENT_THREAD_LOCAL uint64_t forking_thread[3];
static AGENT_THREAD_LOCAL char sent_name[17];

void* next_function(const char* name, void** cache) {
  void* function = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (function == NULL) {
    function = dlsym(RTLD_NEXT, name);
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

/* At an exec, or where the name is not the one that this thread last sent. */
static void send_name(enum SlotKind kind) {
  char name[sizeof sent_name] = "";
  prctl(PR_GET_NAME, name);
  if (kind != kSlotExec && strcmp(name, sent_name) == 0) return;
  if (send_text(name, strlen(name), true) && send_values(kind, NULL, 0))
    memcpy(sent_name, name, sizeof name);
}

void announce_new_thread_name(void) { send_name(kSlotThreadName); }

static uint64_t microseconds(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

static void send_usage(enum SlotKind kind, int who) {
  struct rusage usage;
  if (getrusage(who, &usage) != 0) return;
  const uint64_t values[] = {microseconds(usage.ru_utime), microseconds(usage.ru_stime),
                             (uint64_t)usage.ru_minflt, (uint64_t)usage.ru_majflt,
                             (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw)};
  send_values(kind, values, 5);
}

static void finish_thread(void) {
  stop_thread_timer();
  announce_new_thread_name();
  send_usage(kSlotThreadUsage, RUSAGE_THREAD);
}

static void on_thread_end(void* unused) {
  (void)unused;
  finish_thread();
  /* The first thread's end is the process's to tell, since the others may go on. */
  if (gettid() != getpid()) send_values(kSlotThreadEnd, NULL, 0);
}

__attribute__((destructor)) static void on_process_end(void) {
  if (current_channel() == NULL) return;
  finish_thread();
  send_usage(kSlotProcessUsage, RUSAGE_SELF);
}

static void before_fork(void) {
  forking_thread[0] = (uint64_t)getpid();
  forking_thread[1] = (uint64_t)gettid();
}

static void in_forked_child(void) {
  const int saved_errno = errno;
  adopt_channel_after_fork();
  forget_timers_after_fork();
  forget_mappings();
  threads_created = 0;
  send_values(kSlotThreadStart, forking_thread, 3);
  start_thread_timer();
  errno = saved_errno;
}

static void set_up(void) {
  if (!connect_to_psrun()) return;
  pthread_key_create(&thread_end_key, on_thread_end);
  pthread_atfork(before_fork, NULL, in_forked_child);
  send_name(kSlotExec);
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
  send_values(kSlotThreadStart, start.origin, 3);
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
  const uint64_t place = __atomic_add_fetch(&threads_created, 1, __ATOMIC_RELAXED);
  *start = (struct ThreadStart){
      function, argument, {(uint64_t)getpid(), (uint64_t)gettid(), place}, program_blocks_signal()};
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
  for (;;) syscall(SYS_exit_group, status);
}

AGENT_EXPORT void _Exit(int status) { _exit(status); }
