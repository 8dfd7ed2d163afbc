#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "libpsmeasure/record/sources/timer/channel_reader.hpp"

namespace pskit {
namespace {

class TimerChannel : public testing::Test {
 protected:
  Channel* channel() { return reader_.channel(); }

  void write(uint32_t periods) {
    if (Slot* slot = claim_sample(channel(), periods)) fill_sample(slot, own_ids(), 1, 0);
  }

  void drain(bool is_last) {
    reader_.drain(is_last, [&](const Record& record) {
      if (const auto* loss = std::get_if<Loss>(&record.what)) lost_ += loss->samples;
      if (const auto* sample = std::get_if<SampleRecord>(&record.what)) sampled_ += sample->samples;
    });
  }

  void go_round(uint64_t laps) {
    for (uint64_t i = 0; i < laps * channel()->slot_count; ++i) {
      write(1);
      drain(false);
    }
  }

  uint64_t sampled() const { return sampled_; }
  uint64_t lost() const { return lost_; }

 private:
  ChannelReader reader_{nullptr, Sharing::kPrivate};
  uint64_t sampled_ = 0;
  uint64_t lost_ = 0;
};

TEST_F(TimerChannel, CountsWhatDoesNotFitByItsWeightAndKeepsRoomForOtherRecords) {
  for (int i = 0; i < 1000; ++i) write(3);
  Slot* other = claim_slot(channel(), kSlotThreadEnd, 0);
  ASSERT_NE(other, nullptr);
  fill_slot(other, own_ids(), nullptr, 0);
  drain(false);
  drain(true);
  EXPECT_EQ(sampled(), 3 * 768);
  EXPECT_EQ(lost(), 3 * 232);
}

TEST_F(TimerChannel, AStoppedWriterHoldsUpNobodyAndLosesNothing) {
  Slot* held = claim_sample(channel(), 7);
  go_round(3);
  EXPECT_EQ(sampled(), 3 * 1024);
  fill_sample(held, own_ids(), 1, 0);
  go_round(3);
  drain(true);
  EXPECT_EQ(sampled(), 6 * 1024 + 7);
  EXPECT_EQ(lost(), 0);
}

TEST_F(TimerChannel, AKilledWritersSampleIsLostOnce) {
  claim_sample(channel(), 7);
  go_round(3);
  claim_sample(channel(), 5);
  --channel()->head;  // killed before it moved the head on
  drain(true);
  EXPECT_EQ(sampled(), 3 * 1024);
  EXPECT_EQ(lost(), 12);
}

TEST(TimerChannels, HaveRoomForTheirLastCopyOfAStack) {
  PlannedEvent event;
  event.threshold = 1000;
  event.callgraph = Callgraph::kDwarf;
  event.route.event.unit = Unit::kMicroseconds;
  event.route.usage = Usage::kCpuTime;
  for (const Sharing sharing : {Sharing::kPrivate, Sharing::kShared}) {
    ChannelReader reader(&event, sharing);
    StackCopy& last = *stack_copy(reader.channel(), kStackCopies - 1);
    last.bytes = sizeof last.stack;
    fill_sample(claim_sample(reader.channel(), 1), own_ids(), 1, kStackCopies);
    size_t bytes = 0;
    reader.drain(true, [&](const Record& record) {
      bytes += std::get<SampleRecord>(record.what).snapshot->stack.size();
    });
    EXPECT_EQ(bytes, sizeof last.stack);
  }
}

TEST_F(TimerChannel, RacingWritersAreAllSampledOrLost) {
  constexpr int kWriters = 4;
  constexpr int kWrites = 50000;
  std::atomic<int> running = kWriters;
  std::vector<std::jthread> writers(kWriters);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      for (int i = 0; i < kWrites; ++i) write(2);
      --running;
    });
  }
  while (running > 0) drain(false);
  drain(true);
  EXPECT_EQ(sampled() + lost(), 2 * kWriters * kWrites);
}

}  // namespace
}  // namespace pskit
