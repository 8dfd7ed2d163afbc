#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/sources/timer/channel.h"
#include "libpsmeasure/system/shared_memory.hpp"

namespace pskit {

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

  // Later samples of this thread copy these pages too, in place of those asked for longest ago.
  void want_pages(pid_t tid, std::vector<uint64_t> pages);

  // Told of an address that the agent could not find the mapping of, before the sample there.
  using UnknownCodeHandler = std::function<void(pid_t pid, pid_t tid, uint64_t address, int error)>;
  void on_unknown_code(UnknownCodeHandler handler) { on_unknown_code_ = std::move(handler); }

  // A slot that a writer has claimed and not filled is read later; if `is_last`, it is lost. Each
  // lost sample is in one Loss: its thread's, or else one with pid 0.
  void drain(bool is_last, const RecordConsumer& consume);

  bool signal_was_taken() const;
  // An errno, or 0.
  int timer_error() const;
  uint64_t lost_records() const;
  // Their stacks are missing, since every copy was in use.
  uint64_t samples_without_copy() const { return samples_without_copy_; }

 private:
  void read_late_slots(const RecordConsumer& consume);
  void read_next_slot(const RecordConsumer& consume);
  void give_up_on_late_slots();
  std::optional<Record> decode(const Slot& slot, SlotState state);
  std::shared_ptr<const Snapshot> take_snapshot(uint64_t pc, uint64_t copy_number);

  Sharing sharing_;
  size_t slot_count_;
  size_t stack_copies_;
  std::unique_ptr<SharedMemory> memory_;
  Channel* channel_ = nullptr;
  uint64_t tail_ = 0;
  std::vector<Slot*> late_slots_;  // behind the tail, and not yet filled
  uint64_t never_filled_ = 0;      // samples
  uint64_t told_loss_ = 0;
  uint64_t samples_without_copy_ = 0;
  std::map<pid_t, std::string> texts_;  // by thread
  UnknownCodeHandler on_unknown_code_;
};

}  // namespace pskit
