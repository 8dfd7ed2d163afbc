/* Two threads run regions of 1 and 3 million steps of a loop, at the same time. */
#include <pthread.h>

#include "check.h"

DISTINCT void steps(long count) { LOOP(count); }

static pthread_barrier_t together;

static void* work(void* name) {
  OK(ps_hwpc_region_begin(name));
  pthread_barrier_wait(&together);
  steps(*(char*)name == 'o' ? 1000000 : 3000000);
  pthread_barrier_wait(&together);
  OK(ps_hwpc_region_end(name));
  return NULL;
}

int main(void) {
  pthread_t other;
  pthread_barrier_init(&together, NULL, 2);
  pthread_create(&other, NULL, work, "three");
  steps(500000);
  work("one");
  pthread_join(other, NULL);
  return 0;
}
