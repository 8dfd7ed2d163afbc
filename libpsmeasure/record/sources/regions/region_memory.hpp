#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/record/sources/regions/layout.hpp"

namespace pskit {

inline constexpr const char* kSessionVariable = "PS_HWPC_SESSION";

// The memory in which a program's threads keep their regions and call counts. Under psrun it is a
// file that psrun and all the program's processes map; otherwise it is private. It is reserved
// whole, and a page costs memory only once it is used.
class RegionMemory {
 public:
  enum class Sharing { kPrivate, kShared };

  // Empty, with errno set, where the memory is refused.
  static std::unique_ptr<RegionMemory> create(Sharing sharing, layout::Requests requests,
                                              const std::vector<layout::Counter>& counters);

  struct Joining {
    std::unique_ptr<RegionMemory> memory;  // empty where the address names no living psrun
    bool is_of_other_release = false;
  };
  static Joining join(const std::string& address);

  RegionMemory(const RegionMemory&) = delete;
  RegionMemory& operator=(const RegionMemory&) = delete;
  ~RegionMemory();

  // "PATH KEY": the file to map, and the number that shows it to be this run's.
  std::string address() const;

  layout::Header& header() const { return *reinterpret_cast<layout::Header*>(bytes_); }
  // These two are private copies, which the program cannot damage.
  const layout::Requests& requests() const { return requests_; }
  std::span<const layout::Counter> counters() const { return counters_; }

  // Zeroed, with `extra_bytes` after it; null where there is no room. Safe in a signal handler.
  template <typename Record>
  Record* allocate(size_t extra_bytes = 0) {
    return static_cast<Record*>(allocate_bytes(sizeof(Record) + extra_bytes));
  }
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
  RegionMemory(void* memory, size_t size) : bytes_(static_cast<char*>(memory)), size_(size) {}

  static std::unique_ptr<RegionMemory> map(int fd, size_t size);
  bool make_accessible(size_t bytes);
  void* allocate_bytes(size_t bytes);
  bool holds(layout::Offset offset, uint64_t bytes, uint64_t extra_bytes) const;

  char* bytes_;
  size_t size_;
  std::atomic<size_t> accessible_ = 0;
  UniqueFd file_;  // its creator's
  uint64_t key_ = 0;
  layout::Requests requests_;
  std::vector<layout::Counter> counters_;
};

}  // namespace pskit
