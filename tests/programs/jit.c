/* Runs code that it has copied at run time, names it as a JIT compiler would, and prints the map's
 * path. */
#include <stdio.h>
#include <string.h>

#include "work.h"

__attribute__((section("copied"))) DISTINCT void original(long count) { LOOP(count); }
extern char __start_copied[], __stop_copied[];

int main(void) {
  const size_t size = (size_t)(__stop_copied - __start_copied);
  char* code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, __start_copied, size);
  __builtin___clear_cache(code, code + size);
  if (mprotect(code, size, PROT_READ | PROT_EXEC) != 0) return 77;

  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  if (map == NULL) return 77;
  fprintf(map, "%lx %zx stale\n%lx %zx JS:*hot loop.js:1\n", (long)code, size, (long)code, size);
  fclose(map);
  puts(path);
  while (thread_milliseconds() < 200) ((void (*)(long))code)(1000000);
  return 0;
}
