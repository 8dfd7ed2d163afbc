// Usage: loop threads|children INSTRUCTIONS...
// Executes the first number of instructions itself, and each further one in a thread or a child of
// its own, all at the same time. Prints the process ID that goes with each number.
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

enum { kMaxTasks = 16 };

static void* work(void* number) {
  const unsigned long instructions = strtoul(number, NULL, 10);
  dprintf(STDOUT_FILENO, "%d %lu\n", getpid(), instructions);
  SPIN(instructions);
  return NULL;
}

static void run_threads(int count, char** numbers) {
  pthread_t threads[kMaxTasks];
  for (int i = 1; i < count; ++i) {
    if (pthread_create(&threads[i], NULL, work, numbers[i]) != 0) errx(1, "cannot start a thread");
  }
  work(numbers[0]);
  for (int i = 1; i < count; ++i) pthread_join(threads[i], NULL);
}

static void run_children(int count, char** numbers) {
  for (int i = 1; i < count; ++i) {
    const pid_t child = fork();
    if (child < 0) err(1, "cannot start a child");
    if (child > 0) continue;
    work(numbers[i]);
    _exit(0);
  }
  work(numbers[0]);
  for (int i = 1; i < count; ++i) wait(NULL);
}

int main(int argc, char** argv) {
  const int count = argc - 2;
  if (count < 1 || count > kMaxTasks) errx(2, "usage: loop threads|children INSTRUCTIONS...");
  (strcmp(argv[1], "threads") == 0 ? run_threads : run_children)(count, argv + 2);
  return 0;
}
