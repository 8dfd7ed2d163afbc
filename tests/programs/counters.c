/* Two threads bump counters that lie DISTANCE bytes apart. Usage: counters DISTANCE */
#include <pthread.h>
#include <stdlib.h>

#include "work.h"

static _Alignas(128) long counters[64];

DISTINCT void* bump(void* counter) {
  struct timespec used = {0};
  while (used.tv_sec == 0 && used.tv_nsec < 400000000) {
    for (int i = 0; i < 100000; ++i) __sync_fetch_and_add((long*)counter, 1); /* bumps */
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  }
  return NULL;
}

int main(int argc, char** argv) {
  pthread_t other;
  if (argc < 2 ||
      pthread_create(&other, NULL, bump, (char*)counters + strtol(argv[1], NULL, 10)) != 0)
    return 1;
  bump(counters);
  return pthread_join(other, NULL);
}
