// What a thread was doing, in a profile of wall-clock time.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pskit {

enum class ThreadState : uint8_t {
  kNotRecorded,
  kRunning,
  kRunnable,  // it queues for a CPU
  kBlocked
};

// Why a thread is blocked.
enum class WaitCause : uint8_t {
  kNone,
  kLock,
  kCondition,
  kBarrier,
  kJoin,
  kSleep,
  kPipe,
  kFile,
  kSocket,
  kPoll,
  kChild,
  kOther
};

// In the orders above. Reports and JSON hold them, so they never change.
inline constexpr std::array<std::string_view, 4> kStateNames = {"", "running", "runnable",
                                                                "blocked"};
inline constexpr std::array<std::string_view, 12> kCauseNames = {
    "",     "lock", "condition", "barrier", "join",  "sleep",
    "pipe", "file", "socket",    "poll",    "child", "other"};

inline std::string_view name_of(ThreadState state) {
  return kStateNames.at(static_cast<size_t>(state));
}
inline std::string_view name_of(WaitCause cause) {
  return kCauseNames.at(static_cast<size_t>(cause));
}

}  // namespace pskit
