/* Works and waits by turns, 300 ms of each, and prints how many waits were cut short. */
#include <poll.h>
#include <stdio.h>

#include "work.h"

SPINNER(spin)

int main(void) {
  int interrupted = 0;
  for (int round = 0; round < 30; ++round) {
    spin(10);
    interrupted += poll(NULL, 0, 10) != 0;
  }
  printf("%d\n", interrupted);
  return 0;
}
