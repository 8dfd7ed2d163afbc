/* Nothing but malloc and free. Usage: churn loop | churn nodes | churn arrays
 * The last two hold a heap of 512 MB: of small blocks from two sites by turns, or of large ones. */
#include <stdlib.h>
#include <string.h>

enum { kTurns = 100000000, kLive = 256, kHeapBytes = 512 << 20, kNodeBytes = 56, kArrays = 64 };

static void* volatile blocks[kLive];

int main(int argc, char** argv) {
  const char* work = argc > 1 ? argv[1] : "loop";
  if (strcmp(work, "nodes") == 0) {
    for (long i = 0; i < kHeapBytes / (kNodeBytes + 8) / 2; ++i) {
      blocks[0] = malloc(kNodeBytes);
      blocks[1] = malloc(kNodeBytes);
    }
  } else if (strcmp(work, "arrays") == 0) {
    for (long i = 0; i < kArrays; ++i) {
      blocks[i] = malloc(kHeapBytes / kArrays);
      if (blocks[i] != NULL) memset(blocks[i], 1, kHeapBytes / kArrays);
    }
  } else {
    for (unsigned long i = 0; i < kTurns; ++i) {
      free(blocks[i % kLive]);
      blocks[i % kLive] = malloc(16 + i * 40 % 496);
    }
  }
  return 0;
}
