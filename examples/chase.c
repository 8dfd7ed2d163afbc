/* Two loops that both take time, for different reasons. `psrun -c profile` shows both;
 * `psrun -c l2miss` shows that only one of them waits for memory. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The nodes fill 64 MB, and each has a cache line to itself. */
enum { kNodes = 1 << 17, kSteps = 32 * kNodes, kDivisions = 40000000 };
struct Node {
  struct Node* next;
  char payload[504];
};

/* A generator of full period visits every node once, in an order that no prefetcher follows. */
__attribute__((noinline)) static void link_nodes(struct Node* nodes) {
  for (uint32_t i = 0; i < kNodes; ++i) nodes[i].next = &nodes[(i * 1664525 + 1013904223) % kNodes];
}

__attribute__((noinline)) static struct Node* chase(struct Node* node) {
  for (int step = 0; step < kSteps; ++step) node = node->next;
  return node;
}

__attribute__((noinline)) static uint64_t arithmetic(uint64_t value) {
  for (int step = 0; step < kDivisions; ++step) value = UINT64_MAX / (value | 3) + (uint64_t)step;
  return value;
}

int main(void) {
  struct Node* nodes = aligned_alloc(sizeof *nodes, kNodes * sizeof *nodes);
  if (nodes == NULL) return 1;
  link_nodes(nodes);
  const uint64_t last = (uint64_t)(chase(nodes) - nodes);
  printf("%llu\n", (unsigned long long)arithmetic(last));
  free(nodes);
  return 0;
}
