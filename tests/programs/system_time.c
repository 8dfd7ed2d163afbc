/* Spends 300 ms, nearly all of it in the kernel. */
#include <fcntl.h>

#include "work.h"

static char buffer[1 << 20];

int main(void) {
  const int zeros = open("/dev/zero", O_RDONLY);
  while (thread_milliseconds() < 300) {
    if (read(zeros, buffer, sizeof buffer) < 0) return 1;
  }
  return 0;
}
