/* Kernels that each wait for one known object. Usage: objects KERNEL...
 * Each runs for MILLISECONDS of CPU time, 400 unless that is set; with 0, it runs once. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "work.h"

enum { kCount = 1 << 23, kBatch = 1 << 18, kNodes = 1 << 20 };

struct Node {
  struct Node* next;
  long payload[5];
};

static double big[kCount];
static double small[512];
static uint32_t indexes[kBatch];
static double out[kBatch];
static volatile long sink;

static double duration(void) {
  const char* given = getenv("MILLISECONDS");
  return given != NULL ? strtod(given, NULL) : 400;
}

#define REPEAT(call)                                       \
  do {                                                     \
    const double end = thread_milliseconds() + duration(); \
    do {                                                   \
      call;                                                \
    } while (thread_milliseconds() < end);                 \
  } while (0)

static uint32_t next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33U);
}

DISTINCT void gather(double* to, const double* from, const uint32_t* at, const double* factors,
                     uint32_t shift) {
  for (long i = 0; i < kBatch; ++i) to[i] = from[at[i] ^ shift] * factors[i & 511]; /* gathers */
}

static void run_gather(double* to, double* from, uint32_t* at, double* factors) {
  memset(from, 1, kCount * sizeof *from);
  for (long i = 0; i < kBatch; ++i) at[i] = next_random() % kCount;
  REPEAT(gather(to, from, at, factors, next_random() % kCount));
}

DISTINCT void* xmalloc(size_t bytes) {
  void* block = malloc(bytes);
  if (block == NULL) abort();
  return block;
}

DISTINCT void* checked(size_t bytes) {
  void* block = aligned_alloc(64, bytes);
  if (block == NULL) abort();
  return block;
}

// Its time is in its loads: it has no branch to mispredict, and no first steps that stay cached.
DISTINCT void search(const long* sorted) {
  for (int round = 0; round < 10000; ++round) {
    long low = next_random() % (kCount / 2);
    const long wanted = low + next_random() % (kCount / 2);
    for (long step = kCount / 4; step > 0; step /= 2)
      low += step & -(long)(sorted[low + step] <= wanted);
    sink = low;
  }
}

DISTINCT uint32_t follow(const uint32_t* next, uint32_t at) {
  for (long step = 0; step < kBatch; ++step) at = next[at];
  return at;
}

/* One cycle through them all. */
static void run_follow(uint32_t* next, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) next[i] = (i * 1664525U + 1013904223U) % count;
  uint32_t at = 0;
  REPEAT(at = follow(next, at));
}

#define WALKER(name)                                              \
  DISTINCT struct Node* name(struct Node* node) {                 \
    for (long step = 0; step < kBatch; ++step) node = node->next; \
    return node;                                                  \
  }
WALKER(walk)
WALKER(walk_again)

static struct Node* nodes[kNodes];

static struct Node* link_nodes(void) {
  for (uint32_t i = 0; i < kNodes; ++i)
    nodes[i]->next = nodes[(i * 1664525U + 1013904223U) % kNodes];
  return nodes[0];
}

DISTINCT void divide(void) {
  double value = (double)sink + 3;
  for (long i = 0; i < kBatch; ++i) value = (small[i & 511] + 7) / value;
  sink = (long)value;
}

DISTINCT void first_touch(volatile char* memory, long pages) {
  for (long i = 0; i < pages; ++i) memory[i * getpagesize()] = 1;
}

static void run_lists(void) {
  for (long i = 0; i < kNodes; ++i) nodes[i] = malloc(sizeof(struct Node)); /* first list */
  struct Node* node = link_nodes();
  REPEAT(node = walk(node));
  for (long i = 0; i < kNodes; ++i) free(nodes[i]);
  for (long i = 0; i < kNodes; ++i) nodes[i] = malloc(sizeof(struct Node)); /* second list */
  node = link_nodes();
  REPEAT(node = walk_again(node));
}

#define PASSER(name)                                          \
  DISTINCT void name(uint32_t* block) {                       \
    uint32_t at = 0;                                          \
    for (long step = 0; step < 50000; ++step) at = block[at]; \
    sink = at;                                                \
    free(block);                                              \
  }
PASSER(pass_even)
PASSER(pass_odd)

/* One address passes between two sites thousands of times a second. */
DISTINCT void take_turns(void) {
  pass_even(calloc(1, 4000)); /* even block */
  pass_odd(calloc(1, 4000));  /* odd block */
}

static void run_file(void) {
  const int fd = open("table", O_RDWR | O_CREAT, 0600);
  if (fd < 0 || ftruncate(fd, kCount * sizeof(uint32_t)) != 0) abort();
  run_follow(mmap(NULL, kCount * sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0),
             kCount);
}

DISTINCT void run_stack(void) {
  uint32_t next[kNodes];
  run_follow(next, kNodes);
}

static void run_fork(void) {
  uint32_t* inherited = malloc(kCount * sizeof *inherited); /* inherited */
  if (fork() == 0) {
    run_follow(inherited, kCount);
    _exit(0);
  }
  free(inherited);
  wait(NULL);
}

static void run(const char* kernel) {
  const int private_memory = MAP_PRIVATE | MAP_ANONYMOUS;
  if (strcmp(kernel, "globals") == 0) run_gather(out, big, indexes, small);
  if (strcmp(kernel, "heap") == 0) {
    double* to = xmalloc(sizeof out);
    double* from = xmalloc(sizeof big); /* heap's big */
    uint32_t* at = checked(sizeof indexes);
    double* factors = calloc(1, sizeof small);
    run_gather(to, from, at, factors);
  }
  if (strcmp(kernel, "search") == 0) {
    long* sorted = checked(kCount * sizeof *sorted); /* sorted */
    for (long i = 0; i < kCount; ++i) sorted[i] = i;
    REPEAT(search(sorted));
  }
  if (strcmp(kernel, "follow") == 0)
    run_follow(
        mmap(NULL, kCount * sizeof(uint32_t), PROT_WRITE, private_memory, -1, 0), /* mapped */
        kCount);
  if (strcmp(kernel, "lists") == 0) run_lists();
  if (strcmp(kernel, "turns") == 0) REPEAT(take_turns());
  if (strcmp(kernel, "divide") == 0) REPEAT(divide());
  if (strcmp(kernel, "file") == 0) run_file();
  if (strcmp(kernel, "stack") == 0) run_stack();
  if (strcmp(kernel, "fork") == 0) run_fork();
  if (strcmp(kernel, "faults") == 0) {
    const size_t page = (size_t)getpagesize();
    char* few = malloc(100 * page);  /* few pages */
    char* many = malloc(300 * page); /* many pages */
    first_touch(few, 100);
    first_touch(many, 300);
  }
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) run(argv[i]);
  return 0;
}
