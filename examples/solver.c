/* PerfSuite's calls: measure a solver's loop, and not its setup.
 *
 *   cc -O2 -g -o solver solver.c $(pkg-config --cflags --libs pshwpc)
 *   ./solver && psprocess solver.*.xml
 */
#include <pshwpc.h>
#include <stdio.h>
#include <stdlib.h>

enum { kPoints = 100000, kSweeps = 200 };

static double x[kPoints];
static double b[kPoints];

static void check(int code, const char* call) {
  if (code == PS_SUCCESS) return;
  ps_perror(code, call);
  exit(EXIT_FAILURE);
}

static void sweep(void) {
  for (int i = 1; i < kPoints - 1; ++i) x[i] = (b[i] + x[i - 1] + x[i + 1]) / 4;
}

int main(void) {
  check(ps_hwpc_init(), "ps_hwpc_init");
  for (int i = 0; i < kPoints; ++i) b[i] = i % 7;

  check(ps_hwpc_start(), "ps_hwpc_start");
  for (int i = 0; i < kSweeps; ++i) sweep();
  check(ps_hwpc_stop("solver"), "ps_hwpc_stop");

  printf("x in the middle is %f\n", x[kPoints / 2]);
  check(ps_hwpc_shutdown(), "ps_hwpc_shutdown");
  return 0;
}
