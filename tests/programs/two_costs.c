/* One thread takes 300 ms of CPU time in spin(), and another 3,000 page faults in fault(). */
#include <pthread.h>

#include "work.h"

SPINNER(spin)

DISTINCT void fault(void) { touch_pages(3000); }

static void* spinner(void* unused) {
  pthread_setname_np(pthread_self(), "spinner");
  spin(300);
  return unused;
}

static void* faulter(void* unused) {
  pthread_setname_np(pthread_self(), "faulter");
  fault();
  return unused;
}

int main(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, spinner, NULL);
  pthread_create(&threads[1], NULL, faulter, NULL);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  return 0;
}
