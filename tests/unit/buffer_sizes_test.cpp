#include "libpsmeasure/plan/buffer_sizes.hpp"

#include <bit>
#include <random>

#include "tests/unit/made_up_node.hpp"
#include "tests/unit/support.hpp"

namespace pskit {
namespace {

// By the kernel's own rule, in perf_mmap(): how many ranks get this much, one after the other.
size_t ranks_that_can_lock(const Node& node, uint64_t bytes) {
  if (!node.locked_bytes) return node.local_ranks;
  uint64_t shared = node.shared_bytes_per_cpu / node.page_bytes * node.online_cpus;
  const uint64_t pages = bytes / node.page_bytes;
  for (size_t rank = 0; rank < node.local_ranks; ++rank) {
    const uint64_t from_shared = std::min(shared, pages);
    shared -= from_shared;
    if (pages - from_shared > *node.locked_bytes / node.page_bytes) return rank;
  }
  return node.local_ranks;
}

BufferSizes sizes_for(const Node& node, const BufferDemand& demand) {
  return std::get<BufferSizes>(size_buffers(node, demand));
}

TEST(BufferSizes, WhatIsSaidToFitDoesSoInEveryRank) {
  std::mt19937 random(14);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  const auto one_of = [&](std::vector<size_t> choices) {
    return choices[random() % choices.size()];
  };
  size_t fitting = 0;
  for (int round = 0; round < 3000; ++round) {
    const size_t cpus = one_of({1, 2, 16, 72, 256});
    Node node = made_up_node(cpus, one_of({1, 2, 24, 128}), one_of({0, 64, 8192, SIZE_MAX}));
    node.page_bytes = one_of({4096, 65536});
    node.cpuset.resize(std::min(cpus, one_of({2, 1000})));
    node.affinity = node.cpuset;
    node.affinity.resize(std::min(node.cpuset.size(), one_of({1, 8, 1000})));
    const BufferDemand demand{one_of({0, 1, 2}), one_of({0, 1}) == 1, one_of({0, 1, 9}),
                              one_of({0, 1}) == 1};
    const auto outcome = size_buffers(node, demand);
    const auto* sizes = std::get_if<BufferSizes>(&outcome);
    if (sizes == nullptr) continue;
    ++fitting;
    ASSERT_EQ(sizes->cpus, node.cpuset);
    uint64_t bytes = 0;
    for (const int cpu : sizes->cpus) {
      const uint64_t ring = sizes->ring_bytes(cpu);
      ASSERT_TRUE(std::has_single_bit(ring) && ring >= node.page_bytes);
      ASSERT_LE(sizes->stack_bytes(cpu, 1000000) * 16, ring);
      bytes += ring + node.page_bytes + demand.counters * (sizes->reading_bytes + node.page_bytes);
    }
    ASSERT_EQ(ranks_that_can_lock(node, bytes), node.local_ranks) << round;
    ASSERT_LE(bytes * node.local_ranks, 1000000000U) << round;
    ASSERT_LT(sizes->cpus.size() * (1 + demand.sampled_terms + demand.counters), 1000U);
  }
  EXPECT_GT(fitting, 1500U);
}

TEST(BufferSizes, ALaptopGetsTheKernelsWholeAllowance) {
  const BufferSizes sizes = sizes_for(made_up_node(8, 1, 64), {1});
  EXPECT_EQ(sizes.ring_bytes(0), 512 * 1024U);
  EXPECT_EQ(sizes.ring_bytes(7), 512 * 1024U);
}

TEST(BufferSizes, ABoundRankHasLargeRingsWhereItRuns) {
  const BufferSizes sizes = sizes_for(made_up_node(256, 128, SIZE_MAX), {2});
  EXPECT_EQ(sizes.ring_bytes(0), 512 * 1024U);
  EXPECT_EQ(sizes.ring_bytes(255), 16 * 1024U);
}

TEST(BufferSizes, TheLimitThatIsAskedForIsEnough) {
  // 256 rings of 16 KB, each with a page in front.
  const auto lack = std::get<Obstacle>(size_buffers(made_up_node(256, 128, 64), {1}));
  EXPECT_EQ(lack.fix, "raise `ulimit -l` to 5120");
  EXPECT_EQ(sizes_for(made_up_node(256, 128, 5120), {1}).locked_bytes(), 5120 * 1024U);
  EXPECT_EQ(size_buffers(made_up_node(256, 128, 5116), {1}).index(), 1U);
}

TEST(BufferSizes, ARefusalHalvesTheRingsOnceAndKeepsWholeStacks) {
  Node node = made_up_node(2, 1, 8192);
  const BufferSizes refused = sizes_for(node, {1, true});
  node.refused_bytes = refused.locked_bytes();
  const BufferSizes sizes = sizes_for(node, {1, true});
  EXPECT_EQ(sizes.ring_bytes(0), refused.ring_bytes(0) / 2);
  EXPECT_EQ(sizes.stack_bytes(0, 1000000), 32 * 1024U);
}

TEST(BufferSizes, ACpusetOfItsOwnLetsEachRankFit) {
  Node node = made_up_node(256, 128, 64);
  node.cpuset = node.affinity;
  EXPECT_EQ(sizes_for(node, {1, true}).ring_bytes(1), 512 * 1024U);
}

}  // namespace
}  // namespace pskit
