#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/record/sources/timer/channel.h"

namespace pskit {

// psrun's end of the memory that it shares with the agents.
class ChannelReader {
 public:
  ChannelReader(uint64_t period_ns, bool user_time_only, bool with_stacks);
  ChannelReader(const ChannelReader&) = delete;
  ChannelReader& operator=(const ChannelReader&) = delete;
  ~ChannelReader();

  // The value of PSKIT_CHANNEL_VARIABLE. It names the memory through /proc, so the program gets no
  // descriptor, and nothing is left behind if psrun is killed.
  std::string address() const;
  void restrict_to(pid_t pid) { channel_->only_pid = pid; }

  // `is_last` stops the wait for writers that have claimed a slot and not filled it.
  void drain(bool is_last, const std::function<void(const Record&)>& consume);

  bool signal_was_taken() const { return signal_was_taken_; }
  std::optional<int> timer_error() const { return timer_error_; }

 private:
  std::optional<Record> decode(const Slot& slot);

  std::shared_ptr<const Snapshot> take_snapshot(uint64_t pc, uint64_t copy_number);
  size_t size() const { return sizeof(Channel) + stack_copies_ * sizeof(StackCopy); }

  size_t stack_copies_;
  UniqueFd fd_;
  Channel* channel_ = nullptr;
  uint64_t tail_ = 0;  // the program can scribble on the shared copy
  uint64_t lost_so_far_ = 0;
  std::optional<uint64_t> stalled_since_;
  std::map<pid_t, std::string> texts_;  // by thread
  bool signal_was_taken_ = false;
  std::optional<int> timer_error_;
};

}  // namespace pskit
