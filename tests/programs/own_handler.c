/* Takes SIGURG and SIGPROF for itself halfway, and prints how many of them it then gets. */
#include <signal.h>
#include <stdio.h>

#include "work.h"

SPINNER(spin)

static volatile sig_atomic_t received;

static void count(int number) { received += number != 0; }

int main(void) {
  spin(100);
  signal(SIGURG, count);
  signal(SIGPROF, count);
  spin(100);
  raise(SIGURG);
  printf("%d\n", received);
  return 0;
}
