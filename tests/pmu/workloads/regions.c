// Usage: regions SMALL LARGE
// Runs two regions of this many instructions, each in ten parts, in two threads at once. Prints how
// many reads the first thread asked of the kernel meanwhile.
#include <pshwpc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "spin.h"

enum { kParts = 10 };

static unsigned long small;
static unsigned long large;

static long reads_so_far(void) {
  long reads = -1;
  FILE* file = fopen("/proc/thread-self/io", "r");
  if (file == NULL || fscanf(file, "rchar: %*d wchar: %*d syscr: %ld", &reads) != 1) exit(1);
  fclose(file);
  return reads;
}

static void* work(void* reads) {
  ps_hwpc_region_begin("both");
  const long before = reads_so_far();
  for (int i = 0; i < kParts; ++i) {
    ps_hwpc_region_begin("small");
    SPIN(small / kParts);
    ps_hwpc_region_end("small");
    ps_hwpc_region_begin("large");
    SPIN(large / kParts);
    ps_hwpc_region_end("large");
  }
  *(long*)reads = reads_so_far() - before - 1;
  ps_hwpc_region_end("both");
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  small = strtoul(argv[1], NULL, 10);
  large = strtoul(argv[2], NULL, 10);
  long reads[2];
  pthread_t other;
  pthread_create(&other, NULL, work, &reads[1]);
  work(&reads[0]);
  pthread_join(other, NULL);
  printf("%ld\n", reads[0]);
  return 0;
}
