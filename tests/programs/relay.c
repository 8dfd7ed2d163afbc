/* Runs a loop, then starts another program. Usage: relay fork|exec|spawn|system PROGRAM */
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"

DISTINCT void before(long count) { LOOP(count); }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  before(1000000);
  pid_t child = 0;
  if (strcmp(argv[1], "system") == 0) return system(argv[2]);
  if (strcmp(argv[1], "spawn") == 0) {
    posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ);
  } else if (strcmp(argv[1], "exec") == 0 || fork() == 0) {
    execv(argv[2], argv + 2);
  }
  wait(NULL);
  return 0;
}
