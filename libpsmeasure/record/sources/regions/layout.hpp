// What region memory holds. Each thread of the measured program writes only its own records, and
// publishes each by storing its offset, so the region memory is fit to read at any moment: at a
// checkpoint, or after SIGKILL.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "libpsmeasure/plan/events/route.hpp"

namespace pskit::layout {

// From the start of the region memory. 0 stands for none.
using Offset = uint64_t;

// Changes with any declaration here, since psrun and the library may be of different releases. Only
// a field that takes the place of padding, and may stay 0, needs no new version.
inline constexpr uint64_t kLayoutVersion = 1;
inline constexpr size_t kMaxNameBytes = 1024;
inline constexpr uint64_t kLogEntries = 65536;
inline constexpr uint64_t kMaxCallSlots = uint64_t{1} << 24U;
// A dump of the simulator's is labelled with this word, the node that ends, and the node that
// begins.
inline constexpr const char* kDumpLabel = "pskit";

// A number with one writer.
class Cell {
 public:
  uint64_t get() const { return value_.load(std::memory_order_acquire); }
  void set(uint64_t value) { value_.store(value, std::memory_order_release); }
  void add(uint64_t amount) {
    value_.store(value_.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }

 private:
  std::atomic<uint64_t> value_;
};

// What follows a record on the region memory.
template <typename Item, typename Record>
Item* after(Record* record) {
  return reinterpret_cast<Item*>(record + 1);
}

// One number that a thread reads of itself: a perf event, or else a part of its resource usage.
struct Counter {
  Encoding encoding;
  uint32_t leader = 0;  // the first counter of its group
  bool is_usage = false;
  Usage usage = Usage::kCpuTime;
};

struct Requests {
  bool logs_changes = false;   // so that samples can be booked by region
  bool is_simulated = false;   // so clocks and counters would measure the simulator
  bool dumps_counts = false;   // asks it for the thread's counts at each change of region
  bool has_two_kinds = false;  // of core, so no one group can hold all hardware events
  uint32_t counter_count = 0;
};

// Then its counters.
struct Header {
  uint64_t key;  // these two come first in every version
  uint64_t version;
  uint64_t capacity;
  Requests requests;
  Cell only_pid;
  std::atomic<uint64_t> used;
  std::atomic<Offset> newest_thread;
  std::atomic<uint32_t> is_full;
  // The top of a stack of ended threads whose logs are spare: its offset, divided by the alignment.
  std::atomic<uint32_t> spare_log;
};

struct Thread {
  Offset previous;
  int32_t pid;
  int32_t tid;
  uint64_t started;  // CLOCK_MONOTONIC, in nanoseconds
  Cell newest_node;
  Cell current_node;
  Cell log;
  Cell log_length;  // entries ever written
  Cell calls;
  Cell newest_mapping;
  Cell counter_error;  // an errno, once its perf events cannot be read
  Cell refused_marks;
  Cell missed_calls;
  Cell is_uncounted;  // it could not ask the simulator for its counts
  Cell has_finished;
  Cell next_spare_log;  // written by the reader, once the thread has ended
};

struct Sum {
  Cell value;
  Cell enabled;
  Cell running;
};

// A region, without those inside it. A thread's first node stands for all that is in no region.
// Then a Sum for each counter, then the name.
struct Node {
  Offset previous;
  Offset parent;
  uint64_t name_bytes;
  Cell calls;
  Cell nanoseconds;
};

// Entry number N of a log is at N % kLogEntries.
struct Change {
  Cell time;
  Cell node;
};

inline constexpr size_t kLogBytesAfterFirst = (kLogEntries - 1) * sizeof(Change);

// A hash table. Then its slots.
struct CallTable {
  uint64_t slots;
};

struct CallSlot {
  Cell callee;  // 0 in a free slot
  Cell caller;  // 0 where it is unknown
  Cell calls;
};

// Code that holds a counted function. Then its path.
struct Mapping {
  Offset previous;
  uint64_t start;
  uint64_t length;
  uint64_t file_offset;
  uint64_t path_bytes;
  uint64_t build_id_bytes;
  std::array<char, 64> build_id;
};

}  // namespace pskit::layout
