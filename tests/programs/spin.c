/* Uses CPU time, then ends in a chosen way. Usage: spin MILLISECONDS [ENDING]... */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "work.h"

SPINNER(spin)

int main(int argc, char** argv) {
  spin(strtod(argv[1], NULL));
  const char* ending = argc > 2 ? argv[2] : "";
  /* Its user time by CPUCLOCK_VIRT, which charges a whole tick to whatever the tick finds. */
  if (strcmp(ending, "ticks") == 0) printf("%.0f\n", milliseconds_of(-3));
  if (strcmp(ending, "kill") == 0) raise(SIGKILL);
  if (strcmp(ending, "segv") == 0)
    *(volatile char*)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
  if (strcmp(ending, "_exit") == 0) _exit(7);
  if (strcmp(ending, "exec") == 0) execvp(argv[3], argv + 3);
  if (strcmp(ending, "wait") == 0 || strcmp(ending, "forever") == 0) {
    printf("%d\n", getpid());
    fflush(stdout);
    alarm(60); /* in case a failed test forgets it */
    if (strcmp(ending, "forever") == 0) spin(1e9);
    pause();
  }
  return 0;
}
