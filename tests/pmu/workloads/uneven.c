// Usage: uneven INSTRUCTIONS
// Executes three quarters of the instructions in heavy(), and one quarter in light().
#include <err.h>
#include <stdlib.h>

#include "spin.h"

__attribute__((noipa)) static void heavy(unsigned long quarter) {
  SPIN(3 * quarter);  // the hot line of heavy
}

__attribute__((noipa)) static void light(unsigned long quarter) {
  SPIN(quarter);  // the hot line of light
}

int main(int argc, char** argv) {
  if (argc != 2) errx(2, "usage: uneven INSTRUCTIONS");
  const unsigned long quarter = strtoul(argv[1], NULL, 10) / 4;
  heavy(quarter);
  light(quarter);
  return 0;
}
