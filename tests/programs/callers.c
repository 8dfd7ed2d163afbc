/* Call stacks whose shape is known. Usage: callers SHAPE */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

SPINNER(leaf)

/* Work after a call keeps it from becoming a jump. */
#define STAY() __asm__ volatile("")

DISTINCT void three_parts(void) {
  leaf(450);
  STAY();
}

DISTINCT void one_part(void) {
  leaf(150);
  STAY();
}

DISTINCT void frameless_leaf(long count) { LOOP(count); }

DISTINCT void above_frameless(void) {
  while (thread_milliseconds() < 200) frameless_leaf(1000000);
}

DISTINCT void recurse(int depth, size_t frame_bytes) {
  volatile char frame[frame_bytes];
  frame[0] = 0;
  if (depth > 0) recurse(depth - 1, frame_bytes);
  if (depth == 0) leaf(200);
  (void)frame[0];
}

DISTINCT int compare(const void* left, const void* right) {
  leaf(200);
  return left != right;
}

DISTINCT void handle(int number) {
  leaf(number == SIGUSR1 ? 200 : 0);
  STAY();
}

DISTINCT void* in_thread(void* unused) {
  leaf(200);
  return unused;
}

static inline __attribute__((always_inline)) void inner(long count) {
  LOOP(count); /* the inlined line */
}

static inline __attribute__((always_inline)) void outer(long count) { inner(count); }

DISTINCT void host(void) {
  while (thread_milliseconds() < 200) outer(1000000);
}

int main(int argc, char** argv) {
  const char* shape = argv[argc - 1];
  if (strcmp(shape, "parents") == 0) {
    three_parts();
    one_part();
  }
  if (strcmp(shape, "frameless") == 0) above_frameless();
  if (strcmp(shape, "recursion") == 0) recurse(30, 16);
  if (strcmp(shape, "deep") == 0) recurse(100, 1000);
  int pair[2] = {0};
  if (strcmp(shape, "libc") == 0) qsort(pair, 2, sizeof *pair, compare);
  if (strcmp(shape, "signal") == 0 && signal(SIGUSR1, handle) != SIG_ERR) raise(SIGUSR1);
  pthread_t thread;
  if (strcmp(shape, "thread") == 0 && pthread_create(&thread, NULL, in_thread, NULL) == 0) {
    pthread_join(thread, NULL);
  }
  if (strcmp(shape, "inlined") == 0) host();
  while (strcmp(shape, "vdso") == 0 && thread_milliseconds() < 200) {
    struct timespec now;
    for (int i = 0; i < 10000; ++i) clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  }
  return 0;
}
