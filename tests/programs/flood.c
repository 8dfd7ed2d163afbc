/* Fills the timer engine's queue while its parent, psrun, is stopped. Usage: flood THREADS
 * Each of these threads only starts and ends. Then one more uses 200 ms of CPU time with the queue
 * still full, and 100 ms after psrun has emptied it. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "work.h"

SPINNER(unheard)
SPINNER(heard)

static void* do_nothing(void* unused) { return unused; }

static int is_parent_asleep(void) {
  char path[64];
  char state = 'S';
  snprintf(path, sizeof path, "/proc/%d/stat", getppid());
  FILE* file = fopen(path, "r");
  if (file == NULL || fscanf(file, "%*d %*s %c", &state) != 1) exit(1);
  fclose(file);
  return state == 'S';
}

static void* work(void* unused) {
  unheard(200);
  kill(getppid(), SIGCONT);
  do {
    sleep(1);
  } while (!is_parent_asleep());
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
