/* For building with a sanitizer. Uses 100 ms in each of a thread, a child and the first thread.
 * With an argument, it then has a race and an overflow for the sanitizer to find. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "work.h"

#ifdef OWN_DEFAULTS
const char* __asan_default_options(void) { return "exitcode=9"; }
#endif

static volatile int shared;

SPINNER(spin)

static void* in_thread(void* has_race) {
  spin(100);
  if (has_race != NULL) shared = 1;
  return NULL;
}

int main(int argc, char** argv) {
  if (fork() == 0) {
    spin(100);
    _exit(0);
  }
  wait(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, argv[1]);
  spin(100);
  shared = 2;
  pthread_join(thread, NULL);
  if (argc == 1) return 0;
  volatile char* bytes = malloc(1);
  bytes[argc - 1] = 0;
  _exit(0);
}
