// Nearly all its time is in the C library, under one line of its own.
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kBytes = 1 << 20 };

__attribute__((noinline)) int copy(char* to, const char* from, size_t bytes) {
  memcpy(to, from, bytes); /* copies */
  return to[bytes / 2];
}

int main(int argc, char** argv) {
  static char from[kBytes];
  static char to[kBytes];
  int sum = 0;
  while (clock() < CLOCKS_PER_SEC / 3) {
    for (int i = 0; i < 20; ++i) sum += copy(to, from, kBytes - (size_t)argc);
  }
  return sum != 0 && argv != NULL;
}
