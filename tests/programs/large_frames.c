/* Uses 400 ms of CPU time under frames of -DBYTES each, mostly untouched.
 * Usage: large_frames SHAPE */
#include <string.h>

#include "work.h"

#ifndef BYTES
#define BYTES 65536
#endif

#define USE(array) __asm__ volatile("" : : "r"(array) : "memory")

SPINNER(leaf)
SPINNER(left_leaf)
SPINNER(right_leaf)

DISTINCT void inner(void) {
  char array[BYTES];
  leaf(400);
  USE(array);
}

DISTINCT void outer(void) {
  char array[BYTES];
  inner();
  USE(array);
}

DISTINCT void inner_varying(size_t bytes) {
  char array[bytes];
  leaf(2);
  USE(array);
}

DISTINCT void outer_varying(size_t bytes) {
  char array[bytes];
  inner_varying(bytes);
  USE(array);
}

/* Its callers take turns at one depth, and the leaf gives away which of them it was. The second
 * calls it directly, or -DBY_POINTER, or -DBY_JUMP. */
DISTINCT void shared(int is_left) {
  char array[BYTES];
  (is_left ? left_leaf : right_leaf)(0.7);
  USE(array);
}

void (*volatile pointer)(int);

DISTINCT void left(void) {
  shared(1);
  USE(0);
}

#ifdef BY_JUMP
DISTINCT void jump(int is_left) { shared(is_left); }
#endif

DISTINCT void right(void) {
#if defined(BY_POINTER)
  pointer = shared;
  pointer(0);
#elif defined(BY_JUMP)
  jump(0);
#else
  shared(0);
#endif
  USE(0);
}

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  if (strcmp(argv[1], "nested") == 0) outer();
  for (size_t turn = 0; thread_milliseconds() < 400; ++turn) {
    if (strcmp(argv[1], "varying") == 0) {
      outer_varying(BYTES + turn * 4999 % BYTES);
    } else {
      left();
      right();
    }
  }
  return 0;
}
