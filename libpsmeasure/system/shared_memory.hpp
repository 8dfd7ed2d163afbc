#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "common/unique_fd.hpp"

namespace pskit {

enum class Sharing { kPrivate, kShared };

// Zeroed memory that other processes can join, as handshake.h tells, or else that is private. It is
// reserved whole, and a page costs memory only once it is used. Its first 8 bytes hold the key.
class SharedMemory {
 public:
  // Empty, with errno set, where the memory is refused.
  static std::unique_ptr<SharedMemory> create(Sharing sharing, size_t size);
  // At most `largest_size` of it. Empty where the address names no living psrun.
  static std::unique_ptr<SharedMemory> join(const std::string& address, size_t largest_size);

  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  const std::string& address() const { return address_; }
  // Its creator may make the file longer, and map that part itself.
  int descriptor() const { return file_.get(); }
  char* data() const { return data_; }
  size_t size() const { return size_; }
  // Before the first `bytes` are touched. Until then they have no access, so that neither mlockall
  // nor a core dump fills them. Safe in any thread, and in a signal handler.
  bool make_accessible(size_t bytes);

 private:
  SharedMemory(void* data, size_t size) : data_(static_cast<char*>(data)), size_(size) {}

  static std::unique_ptr<SharedMemory> map(int fd, size_t size);

  char* data_;
  size_t size_;
  std::atomic<size_t> accessible_ = 0;
  UniqueFd file_;  // its creator's
  std::string address_;
};

}  // namespace pskit
