/* Takes a known number of page faults. Usage: pages COUNT [thread|child COUNT]... */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"

DISTINCT void* touch(void* count) {
  touch_pages(strtol(count, NULL, 10));
  return NULL;
}

int main(int argc, char** argv) {
  touch(argv[1]);
  for (int i = 2; i + 1 < argc; i += 2) {
    if (strcmp(argv[i], "thread") == 0) {
      pthread_t thread;
      pthread_create(&thread, NULL, touch, argv[i + 1]);
      pthread_join(thread, NULL);
    } else if (fork() == 0) {
      touch(argv[i + 1]);
      return 0;
    }
    wait(NULL);
  }
  return 0;
}
