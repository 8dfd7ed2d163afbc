#include "libpsmeasure/record/data/heap_maps.hpp"

#include <gtest/gtest.h>

#include "libpsmeasure/record/data/shared_lines.hpp"

namespace pskit {
namespace {

// A map in which one entry of the root stands for all the blocks.
class HeapAtATime : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(memory_ && memory_->make_accessible(sizeof(HeapMap))); }

  HeapMap& map() { return *reinterpret_cast<HeapMap*>(memory_->data()); }
  void log(uint64_t time, uint64_t start, uint16_t site) {
    map().changes[map().change_count++ % kHeapChanges] = {time, start, start + 16, site};
    map().nodes[0][0].changed_at = time;
    if (start == kBlock) map().nodes[0][0].site = site;
  }

  static constexpr uint64_t kBlock = 4096;

 private:
  std::unique_ptr<SharedMemory> memory_ = SharedMemory::create(Sharing::kPrivate, sizeof(HeapMap));
};

TEST_F(HeapAtATime, IsTheLastOwnerBeforeIt) {
  log(10, kBlock, 7);
  log(20, kBlock + 64, 8);
  log(30, kBlock, 9);
  log(40, kBlock + 64, 10);
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 5), unsigned{kNoSite});
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 25), 7U);
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 35), 9U);
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 45), 9U);
}

TEST_F(HeapAtATime, IsUnknownOnceTheLogHasLostIt) {
  log(10, kBlock, 7);
  for (int i = 0; i < kHeapChanges; ++i) log(20, kBlock + 64, 8);
  log(30, kBlock, 9);
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 25), std::nullopt);
  EXPECT_EQ(heap_site_at_time(map(), kBlock, 35), 9U);
}

TEST(SharedLines, AreThoseThatThreadsWriteByTurns) {
  constexpr uint64_t kSecond = 1000000000;
  SharedLines lines;
  // One thread; then each in its own phase; then another process; then at once.
  for (uint64_t i = 0; i < 9; ++i) EXPECT_FALSE(lines.add_write(1, 1, 64, kSecond + i));
  for (pid_t i = 2; i < 9; ++i) EXPECT_FALSE(lines.add_write(1, i, 64, uint64_t(i) * kSecond));
  for (pid_t i = 2; i < 9; ++i) EXPECT_FALSE(lines.add_write(i, i, 64, 8 * kSecond));
  EXPECT_FALSE(lines.add_write(1, 1, 72, 8 * kSecond + 1));
  EXPECT_TRUE(lines.add_write(1, 2, 127, 8 * kSecond + 2));
  EXPECT_FALSE(lines.add_write(1, 1, 128, 8 * kSecond + 3));
}

}  // namespace
}  // namespace pskit
