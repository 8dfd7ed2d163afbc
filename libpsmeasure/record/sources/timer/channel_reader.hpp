#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/sources/timer/channel.h"
#include "libpsmeasure/system/shared_memory.hpp"

namespace pskit {

// The timers' period for an event that is a clock.
uint64_t period_ns_of(const PlannedEvent& event);

// Makes a timer channel, and turns its slots into records. For one thread at a time. The program
// can overwrite the channel, so the reader keeps its own copy of all that it indexes by.
class ChannelReader {
 public:
  // `sampled` is null where only the starts, ends and usage of threads are wanted.
  ChannelReader(const PlannedEvent* sampled, Sharing sharing);

  Channel* channel() const { return channel_; }
  // The value of PSKIT_CHANNEL_VARIABLE.
  const std::string& address() const { return memory_->address(); }
  void restrict_to(pid_t pid) { channel_->only_pid = pid; }

  // `is_last` stops the wait for writers that have claimed a slot and not filled it.
  void drain(bool is_last, const RecordConsumer& consume);

  bool signal_was_taken() const { return signal_was_taken_; }
  std::optional<int> timer_error() const { return timer_error_; }

 private:
  std::optional<Record> decode(const Slot& slot);

  std::shared_ptr<const Snapshot> take_snapshot(uint64_t pc, uint64_t copy_number);

  size_t slot_count_;
  size_t stack_copies_;
  std::unique_ptr<SharedMemory> memory_;
  Channel* channel_ = nullptr;
  uint64_t tail_ = 0;
  uint64_t lost_so_far_ = 0;
  std::optional<uint64_t> stalled_since_;
  std::map<pid_t, std::string> texts_;  // by thread
  bool signal_was_taken_ = false;
  std::optional<int> timer_error_;
};

}  // namespace pskit
