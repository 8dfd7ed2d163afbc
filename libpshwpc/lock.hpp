// What keeps the library's work apart from the program's, and from itself.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>

namespace pskit::api {

struct ClientThread;

// Plain data, so that it can be used at any point in a thread's life, and in a signal handler.
struct ThreadSlot {
  ClientThread* thread = nullptr;
  bool is_busy = false;
  bool holds_lock = false;
  uint64_t missed_calls = 0;
};
extern constinit thread_local ThreadSlot this_thread __attribute__((tls_model("initial-exec")));

// Marks the thread as inside the library. A signal handler, or a malloc that marks regions, can
// call in again, and is then turned away.
class Busy {
 public:
  Busy() : was_busy_(this_thread.is_busy) {
    this_thread.is_busy = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    this_thread.is_busy = was_busy_;
  }

 private:
  bool was_busy_;
};

// While a lock is held, the thread cannot be cancelled, and afterwards errno is as it was.
class Lock {
 public:
  enum Kind {
    // For making and writing a report, which is slow, so no thread waits for it while it is being
    // measured. A fork and the exit do. It is taken before the other.
    kWriting,
    // The library's lock, for all else but marking regions, counting calls and suspending.
    kState,
  };

  explicit Lock(Kind kind = kState);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  // For the handlers around a fork, which no one scope can span.
  static void take_for_fork(Kind kind);
  static void release_after_fork();

 private:
  Busy busy_;
  Kind kind_;
  bool held_lock_;
  int programs_errno_;
  int cancel_state_ = 0;
};

// While it lasts, a closed pipe or `ulimit -f` fails a write, and does not kill the program.
class HarmlessWrites {
 public:
  HarmlessWrites();
  HarmlessWrites(const HarmlessWrites&) = delete;
  HarmlessWrites& operator=(const HarmlessWrites&) = delete;
  ~HarmlessWrites();

 private:
  sigset_t programs_mask_{};
  sigset_t ours_{};
};

}  // namespace pskit::api
