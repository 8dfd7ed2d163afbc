#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "libpsmeasure/record/sources/regions/layout.hpp"
#include "libpsmeasure/system/shared_memory.hpp"

namespace pskit {

inline constexpr const char* kSessionVariable = "PS_HWPC_SESSION";

// The memory in which a program's threads keep their regions and call counts; layout.hpp says what
// it holds. Under psrun, all the program's processes share it with psrun. Otherwise it is private.
//
// Marking a region must cost no more than reading the counters, and a crash must lose nothing. So a
// thread sends no messages: it keeps its running sums here, where psrun can read them at any
// moment, even after SIGKILL.
//
// Any thread of any process may allocate, with no lock, and only logs are used again. Each record
// has one writer. Records refer to each other by offset, since each process maps the memory at an
// address of its own. The program can overwrite any of it, so a reader reaches records only through
// find(), and checks what they say.
class RegionMemory {
 public:
  // Empty, with errno set, where the memory is refused.
  static std::unique_ptr<RegionMemory> create(Sharing sharing, layout::Requests requests,
                                              const std::vector<layout::Counter>& counters);

  struct Joining {
    std::unique_ptr<RegionMemory> memory;  // empty where the address names no living psrun
    bool is_of_other_release = false;
  };
  static Joining join(const std::string& address);

  const std::string& address() const { return memory_->address(); }

  layout::Header& header() const { return *reinterpret_cast<layout::Header*>(bytes_); }
  // These two are private copies, which the program cannot damage.
  const layout::Requests& requests() const { return requests_; }
  std::span<const layout::Counter> counters() const { return counters_; }

  // Zeroed, with `extra_bytes` after it; null where there is no room. Safe in a signal handler.
  template <typename Record>
  Record* allocate(size_t extra_bytes = 0) {
    return static_cast<Record*>(allocate_bytes(sizeof(Record) + extra_bytes));
  }
  // A spare one, which is not zeroed, or else a new one; null where there is no room.
  layout::Change* take_log();
  // At most once for a thread, when nothing writes or reads its log any more.
  void release_log_of(const layout::Thread& thread);

  layout::Offset offset_of(const void* record) const {
    return static_cast<layout::Offset>(static_cast<const char*>(record) - bytes_);
  }

  // Null unless the record and `extra_bytes` after it lie in the used part of the region memory.
  template <typename Record>
  const Record* find(layout::Offset offset, uint64_t extra_bytes = 0) const {
    return holds(offset, sizeof(Record), extra_bytes)
               ? reinterpret_cast<const Record*>(bytes_ + offset)
               : nullptr;
  }

 private:
  RegionMemory(std::unique_ptr<SharedMemory> memory, layout::Requests requests,
               std::span<const layout::Counter> counters)
      : memory_(std::move(memory)),
        bytes_(memory_->data()),
        requests_(requests),
        counters_(counters.begin(), counters.end()) {}

  void* allocate_bytes(size_t bytes);
  bool holds(layout::Offset offset, uint64_t bytes, uint64_t extra_bytes) const;

  std::unique_ptr<SharedMemory> memory_;
  char* bytes_;
  layout::Requests requests_;
  std::vector<layout::Counter> counters_;
};

}  // namespace pskit
