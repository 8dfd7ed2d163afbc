/* Walks of 4 MB whose misses are known. Each makes kAccesses loads, one for each line that it
 * visits, but for the sum, which visits four times as many lines. */
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

enum { kLines = 1 << 16, kAccesses = 4 * kLines };
struct Line {
  struct Line* next;
  long words[7];
};
static struct Line lines[kLines] __attribute__((aligned(4096)));

/* A generator of full period visits each line once. */
static uint32_t scattered(uint32_t line) { return (line * 1664525 + 1013904223) % kLines; }
static uint32_t forwards(uint32_t line) { return (line + 1) % kLines; }
static uint32_t backwards(uint32_t line) { return (line - 1) % kLines; }
static uint32_t by_two(uint32_t line) { return (line + 2) % kLines; }
static uint32_t by_nine(uint32_t line) { return (line + 9) % kLines; }

APART static struct Line* linked(uint32_t (*next)(uint32_t)) {
  for (uint32_t line = 0; line < kLines; ++line) lines[line].next = &lines[next(line)];
  return lines;
}

/* Each has its own count, so that no compiler makes one function of them. */
#define WALK(name, extra)                                                     \
  APART static struct Line* name(struct Line* line) {                         \
    for (int step = 0; step < kAccesses + (extra); ++step) line = line->next; \
    return line;                                                              \
  }
WALK(chase, 0)
WALK(sequential, 1)
WALK(reversed, 2)
WALK(stride_128, 3)
WALK(stride_576, 4)

APART static long sum(void) {
  long total = 0;
  for (int line = 0; line < 4 * kAccesses; ++line)
    total += lines[line % kLines].words[0] + lines[line % kLines].words[6];
  return total;
}

int main(void) {
  struct Line* volatile last = chase(linked(scattered));
  last = sequential(linked(forwards));
  last = reversed(linked(backwards));
  last = stride_128(linked(by_two));
  last = stride_576(linked(by_nine));
  return sum() != 0 || last == NULL;
}
