// Usage: check-workloads NAME ITERATIONS [BYTES]
// Loops whose events are known beforehand, for psinv --check. They are assembly, so no compiler can
// change the answers. All that they need is set up by the kernel, so whatever is sampled in this
// program's own code is theirs.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
#define EITHER(x86, arm) x86
#define VECTORS "xmm0", "xmm1", "xmm2", "xmm3"
#else
#define EITHER(x86, arm) arm
#define VECTORS "v0", "v1", "v2", "v3"
#endif

// The body, a subtraction and a conditional branch.
#define LOOP(body) \
  "1:\n" body EITHER("\nsub $1, %[left]\njnz 1b", "\nsubs %[left], %[left], 1\nb.ne 1b")
#define FOUR_TIMES(text) text text text text
// Zeros cannot become denormal, which some CPUs count twice.
#define CLEAR_VECTORS                                                                             \
  EITHER(                                                                                         \
      "xorps %%xmm0, %%xmm0\nxorps %%xmm1, %%xmm1\nxorps %%xmm2, %%xmm2\nxorps %%xmm3, %%xmm3\n", \
      "movi v0.16b, 0\nmovi v1.16b, 0\nmovi v2.16b, 0\nmovi v3.16b, 0\n")

static size_t buffer_bytes;

static void give_up(const char* what) {
  perror(what);
  exit(1);
}

static char* map_memory(size_t bytes, int advice) {
  char* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) give_up("mmap");
  madvise(memory, bytes, advice);
  return memory;
}

// Huge pages keep the misses of page walks out of the answer.
static char* real_zeros(void) {
  char* memory = map_memory(buffer_bytes, MADV_HUGEPAGE);
  const int zeros = open("/dev/zero", O_RDONLY);
  for (size_t done = 0; done < buffer_bytes;) {
    const ssize_t more = read(zeros, memory + done, buffer_bytes - done);
    if (more <= 0) give_up("/dev/zero");
    done += (size_t)more;
  }
  close(zeros);
  return memory;
}

// 10 instructions, of which one is a branch.
static void plain_loop(uint64_t left) {
  uint64_t sum = 1;
  if (left == 0) return;
  __asm__ volatile(
      LOOP(FOUR_TIMES(EITHER("add %[left], %[sum]\nxor %[left], %[sum]\n",
                             "add %[sum], %[sum], %[left]\neor %[sum], %[sum], %[left]\n")))
      : [left] "+r"(left), [sum] "+r"(sum)
      :
      : "cc");
}

// A branch on the top bit of a linear congruential generator, which is guessed half of the time.
static void coin_tosses(uint64_t left) {
  uint64_t state = 1;
  uint64_t heads = 0;
  if (left == 0) return;
  __asm__ volatile(
      LOOP(EITHER("imul %[factor], %[state]\nadd $1, %[state]\njs 2f\nadd $1, %[heads]\n2:",
                  "mul %[state], %[state], %[factor]\nadds %[state], %[state], 1\nb.mi 2f\n"
                  "add %[heads], %[heads], 1\n2:"))
      : [left] "+r"(left), [state] "+r"(state), [heads] "+r"(heads)
      : [factor] "r"(UINT64_C(6364136223846793005))
      : "cc");
}

#define FLOATING_LOOP(body) \
  __asm__ volatile(CLEAR_VECTORS LOOP(body) : [left] "+r"(left) : : "cc", VECTORS)

// 4 operations: a scalar sum and product, and the sum of two lanes.
static void doubles(uint64_t left) {
  if (left == 0) return;
  FLOATING_LOOP(EITHER("addsd %%xmm3, %%xmm0\nmulsd %%xmm3, %%xmm1\naddpd %%xmm3, %%xmm2",
                       "fadd d0, d0, d3\nfmul d1, d1, d3\nfadd v2.2d, v2.2d, v3.2d"));
}

// 6 operations: the same, with four lanes.
static void floats(uint64_t left) {
  if (left == 0) return;
  FLOATING_LOOP(EITHER("addss %%xmm3, %%xmm0\nmulss %%xmm3, %%xmm1\naddps %%xmm3, %%xmm2",
                       "fadd s0, s0, s3\nfmul s1, s1, s3\nfadd v2.4s, v2.4s, v3.4s"));
}

// 4 operations: a fused multiply-add of two lanes of doubles.
static void fused(uint64_t left) {
  if (left == 0) return;
  FLOATING_LOOP(EITHER("vfmadd231pd %%xmm3, %%xmm2, %%xmm0", "fmla v0.2d, v2.2d, v3.2d"));
}

// 4 loads and 2 stores, each in a line of its own, so that no CPU fuses two.
static void loads_and_stores(uint64_t left) {
  static uint64_t lines[6][8];
  uint64_t sum = 0;
  uint64_t word = 0;
  if (left == 0) return;
  __asm__ volatile(
      LOOP(EITHER("add (%[at]), %[sum]\nadd 64(%[at]), %[sum]\nadd 128(%[at]), %[sum]\n"
                  "add 192(%[at]), %[sum]\nmov %[sum], 256(%[at])\nmov %[sum], 320(%[at])",
                  "ldr %[word], [%[at]]\nadd %[sum], %[sum], %[word]\n"
                  "ldr %[word], [%[at], 64]\nadd %[sum], %[sum], %[word]\n"
                  "ldr %[word], [%[at], 128]\nadd %[sum], %[sum], %[word]\n"
                  "ldr %[word], [%[at], 192]\nadd %[sum], %[sum], %[word]\n"
                  "str %[sum], [%[at], 256]\nstr %[sum], [%[at], 320]"))
      : [left] "+r"(left), [sum] "+r"(sum), [word] "+r"(word)
      : [at] "r"(lines)
      : "cc", "memory");
}

// One load, whose zero goes into the next address, so that it waits for the last. The buffer's size
// is a power of two, so the walk visits every multiple of the stride before it repeats.
static void walk(uint64_t left, uint64_t factor, uint64_t stride) {
  const char* buffer = real_zeros();
  uint64_t offset = 0;
  uint64_t word = 0;
  if (left == 0) return;
  __asm__ volatile(
      LOOP(EITHER("add (%[at], %[offset]), %[offset]\nimul %[factor], %[offset]\n"
                  "add %[stride], %[offset]\nand %[mask], %[offset]",
                  "ldr %[word], [%[at], %[offset]]\nadd %[offset], %[offset], %[word]\n"
                  "madd %[offset], %[offset], %[factor], %[stride]\n"
                  "and %[offset], %[offset], %[mask]"))
      : [left] "+&r"(left), [offset] "+&r"(offset), [word] "+&r"(word)
      : [at] "r"(buffer), [factor] "r"(factor), [stride] "r"(stride), [mask] "r"(buffer_bytes - 1)
      : "cc", "memory");
}

// It leaves out every other line, which some CPUs fetch with its neighbour.
static void random_walk(uint64_t left) { walk(left, 1664525, 128); }
static void sequential_walk(uint64_t left) { walk(left, 1, 64); }

// One page fault.
static void new_pages(uint64_t pages) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  volatile char* memory = map_memory(page, MADV_NOHUGEPAGE);
  for (; pages > 0; --pages) {
    *memory = 1;
    madvise((char*)memory, page, MADV_DONTNEED);
  }
}

// One context switch.
static void naps(uint64_t left) {
  const struct timespec nap = {0, 200000};
  for (; left > 0; --left) nanosleep(&nap, NULL);
}

static uint64_t cpu_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// One millisecond of CPU time.
static void spin(uint64_t milliseconds) {
  const uint64_t end = cpu_nanoseconds() + milliseconds * 1000000;
  while (cpu_nanoseconds() < end) plain_loop(20000);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(uint64_t iterations);
  } kWorkloads[] = {{"loop", plain_loop},
                    {"coin-tosses", coin_tosses},
                    {"doubles", doubles},
                    {"floats", floats},
                    {"fused", fused},
                    {"loads-and-stores", loads_and_stores},
                    {"random-walk", random_walk},
                    {"sequential-walk", sequential_walk},
                    {"new-pages", new_pages},
                    {"naps", naps},
                    {"spin", spin}};
  buffer_bytes = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
  for (size_t i = 0; argc > 2 && i < sizeof kWorkloads / sizeof *kWorkloads; ++i) {
    if (strcmp(argv[1], kWorkloads[i].name) != 0) continue;
    kWorkloads[i].run(strtoull(argv[2], NULL, 10));
    return 0;
  }
  fputs("This program is a part of `psinv --check`; run that.\n", stderr);
  return 2;
}
