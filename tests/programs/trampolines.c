// Calls its functions as `python -X perf` does: each through a trampoline of its own, which has no
// unwind table and, in Python 3.12 on x86-64, no frame pointer. It must be named python3.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

typedef int (*Evaluator)(long depth, long, long, void*);

#ifdef __x86_64__
// sub $8,%rsp; call *%rcx; add $8,%rsp; ret
static const unsigned char kCode[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd1, 0x48, 0x83, 0xc4, 8, 0xc3};
#else
// stp x29,x30,[sp,-16]!; mov x29,sp; blr x3; ldp x29,x30,[sp],16; ret
static const unsigned kCode[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0060, 0xa8c17bfd, 0xd65f03c0};
#endif

static Evaluator trampolines[2];

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
__attribute__((noinline)) int _PyEval_EvalFrameDefault(long depth, long a, long b, void* self) {
  if (depth == 0) return trampolines[1](1, a, b, self) + 1;
  LOOP(300L * STEPS_PER_MS * 3);
  return 0;
}

int main(void) {
  const char* names[] = {"py::outer:/home/me/job.py", "py::inner:/home/me/job.py"};
  char* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  if (code == MAP_FAILED || map == NULL) return 1;
  for (size_t i = 0; i < 2; ++i) {
    trampolines[i] = (Evaluator)memcpy(code + 64 * i, kCode, sizeof kCode);
    fprintf(map, "%lx %zx %s\n", (unsigned long)trampolines[i], sizeof kCode, names[i]);
  }
  __builtin___clear_cache(code, code + 4096);
  fclose(map);
  puts(path);
  return trampolines[0](0, 0, 0, (void*)_PyEval_EvalFrameDefault) != 1;
}
