/* Sleeps in frames of each kind, whose locals hold the return addresses of earlier calls. */
#include "work.h"

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

DISTINCT void litter(int depth) {
  if (depth > 0) litter(depth - 1);
  KEEP(depth);
}

DISTINCT void no_locals(void) {
  usleep(100000);
  __asm__ volatile("");
}

DISTINCT void locals_128(void) {
  char locals[128];
  usleep(100000);
  KEEP(locals);
}

DISTINCT void locals_9000(void) {
  char locals[9000];
  usleep(100000);
  KEEP(locals);
}

DISTINCT void varying(int bytes) {
  char locals[bytes];
  usleep(100000);
  KEEP(locals);
}

DISTINCT void middle(void) {
  void (*volatile indirect)(void) = locals_128;
  no_locals();
  litter(400);
  indirect();
  litter(400);
  locals_9000();
  litter(400);
  varying(3000);
  __asm__ volatile("");
}

int main(void) {
  middle();
  return 0;
}
