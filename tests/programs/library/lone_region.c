/* One thread opens a region around an OpenMP loop of two threads, and then works alone. */
#include <pshwpc.h>

#include "../work.h"

SPINNER(in_loop)
SPINNER(after_loop)

int main(void) {
  ps_hwpc_region_begin("loop");
#pragma omp parallel num_threads(2)
  in_loop(300);
  ps_hwpc_region_end("loop");
  after_loop(100);
  return 0;
}
