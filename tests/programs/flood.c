/* Fills the timer engine's queue while its parent, psrun, is stopped. Usage: flood THREADS
 * Each of these threads only starts and ends. Then one more uses 200 ms of CPU time with the queue
 * still full, and 100 ms after psrun has gone on. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "work.h"

SPINNER(unheard)
SPINNER(heard)

static void* do_nothing(void* unused) { return unused; }

static void* work(void* unused) {
  unheard(200);
  kill(getppid(), SIGCONT);
  sleep(1);
  heard(100);
  return unused;
}

static void run_thread(void* (*function)(void*)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, function, NULL) == 0) pthread_join(thread, NULL);
}

int main(int argc, char** argv) {
  kill(getppid(), SIGSTOP);
  for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; --left) run_thread(do_nothing);
  run_thread(work);
  return 0;
}
