// What the kernel says of whether threads run. A `directory` is a thread's, in /proc.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pskit {

// In nanoseconds, since the thread started. A wait for a CPU counts only once it is over.
struct SchedulerTimes {
  uint64_t running = 0;
  uint64_t runnable = 0;
  bool operator==(const SchedulerTimes&) const = default;
};
// Empty where the thread has ended, or the kernel is built without them.
std::optional<SchedulerTimes> scheduler_times_in(const std::string& directory);

struct BlockingCall {
  static constexpr int64_t kNoCall = -1;  // as in a page fault

  int64_t number = kNoCall;
  std::array<uint64_t, 6> arguments{};
  uint64_t stack_pointer = 0;
  uint64_t pc = 0;  // 0 where this user may not see any of it
  bool operator==(const BlockingCall&) const = default;
};
// Empty unless the thread is blocked.
std::optional<BlockingCall> blocking_call_in(const std::string& directory);

uint64_t own_thread_cpu_ns();
// Of all their threads; 0 for those that have gone. It costs far less than a look at each thread.
uint64_t cpu_ns_of(const std::vector<pid_t>& processes);

}  // namespace pskit
