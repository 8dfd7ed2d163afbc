// Each function waits for one container, for about a third of a second.
#include <cstdint>
#include <ctime>
#include <vector>

#include "work.h"

namespace {

constexpr uint32_t kLinks = 1 << 22;
volatile uint32_t sink;

struct Tree {
  Tree* children[2];
  uint64_t key;
};

template <typename Step>
void repeat(const Step& step) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) step();
}

void link(std::vector<uint32_t>& next) {
  for (uint32_t i = 0; i < kLinks; ++i) next[i] = (i * 1664525U + 1013904223U) % kLinks;
}

}  // namespace

#define FOLLOWER(name)                                       \
  extern "C" DISTINCT void name(const uint32_t* next) {      \
    uint32_t at = sink;                                      \
    for (int step = 0; step < 100000; ++step) at = next[at]; \
    sink = at;                                               \
  }
FOLLOWER(follow_first)
FOLLOWER(follow_second)

DISTINCT Tree* grow(int depth) {
  if (depth == 0) return nullptr;
  Tree* tree = new Tree();  // a node
  tree->children[0] = grow(depth - 1);
  tree->children[1] = grow(depth - 1);
  return tree;
}

extern "C" DISTINCT void descend(const Tree* root) {
  static uint64_t state;
  for (int round = 0; round < 10000; ++round) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    uint64_t turns = state >> 32U;
    for (const Tree* at = root; at != nullptr; turns >>= 1U) {
      turns += at->key;
      at = at->children[turns & 1U];
    }
    sink = static_cast<uint32_t>(turns);
  }
}

int main() {
  std::vector<uint32_t> first;
  std::vector<uint32_t> second;
  first.resize(kLinks);   // the first
  second.resize(kLinks);  // the second
  link(first);
  link(second);
  repeat([&] { follow_first(first.data()); });
  repeat([&] { follow_second(second.data()); });
  const Tree* root = grow(20);
  repeat([&] { descend(root); });
  return 0;
}
