/* Very many threads or processes.
 *   crowd together COUNT   threads that each take 10 faults, and end at the same moment
 *   crowd threads COUNT    one after the other, each in the region "task"
 *   crowd children COUNT   the same with forked children, which leave by _exit
 *   crowd outlived COUNT   the first thread ends, and another starts short ones for ever */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

static pthread_barrier_t all;

SPINNER(spin)

static void* end_together(void* unused) {
  take_faults(10);
  pthread_barrier_wait(&all);
  return unused;
}

static void* task(void* unused) {
  fault_in_region("task", 0);
  return unused;
}

static void* do_nothing(void* unused) { return unused; }

static void run_thread(void* (*function)(void*)) {
  pthread_t thread;
  OK(pthread_create(&thread, NULL, function, NULL));
  pthread_join(thread, NULL);
}

static void* last_task(void* unused) {
  OK(ps_hwpc_region_begin("last"));
  spin(100);
  OK(ps_hwpc_region_end("last"));
  return unused;
}

static void* start_short_threads(void* unused) {
  for (;;) {
    run_thread(do_nothing);
    spin(1);
  }
  return unused;
}

static void run_together(int count) {
  pthread_t* threads = calloc((size_t)count, sizeof *threads);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 256 * 1024);
  pthread_barrier_init(&all, NULL, (unsigned)count);
  for (int i = 0; i < count; ++i) OK(pthread_create(&threads[i], &small, end_together, NULL));
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int count = atoi(argv[2]);
  if (strcmp(argv[1], "together") == 0) {
    run_together(count);
    return 0;
  }
  if (strcmp(argv[1], "outlived") == 0) {
    pthread_t heir;
    OK(pthread_create(&heir, NULL, start_short_threads, NULL));
    pthread_exit(NULL);
  }
  for (int i = 0; i < count; ++i) {
    if (strcmp(argv[1], "threads") == 0) {
      run_thread(task);
    } else if (fork() == 0) {
      _exit(task(NULL) != NULL);
    } else {
      wait(NULL);
    }
    if (i % 10 == 0) usleep(10000); /* a few may end before psrun looks, but not hundreds */
  }
  run_thread(last_task);
  return 0;
}
