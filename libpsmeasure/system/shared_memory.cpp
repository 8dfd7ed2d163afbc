#include "libpsmeasure/system/shared_memory.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "common/clock.hpp"
#include "common/error.hpp"
#include "libpsmeasure/system/handshake.h"
#include "libpsmeasure/system/proc_paths.hpp"

namespace pskit {

std::unique_ptr<SharedMemory> SharedMemory::create(Sharing sharing, size_t size) {
  UniqueFd file;
  if (sharing == Sharing::kShared) {
    file.reset(::memfd_create("pskit", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    // If the program could shrink the file, a read of it would kill psrun.
    if (!file || ::ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
        ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
      return nullptr;
    }
  }
  const uint64_t key = monotonic_time();
  auto memory = map(file.get(), size);
  // Other processes decide how much of a file is used.
  if (!memory || !memory->make_accessible(file ? size : sizeof key)) return nullptr;
  ::memcpy(memory->data_, &key, sizeof key);
  memory->address_ = fmt::format("{}/fd/{} {}", proc_directory(::getpid()), file.get(), key);
  memory->file_ = std::move(file);
  return memory;
}

std::unique_ptr<SharedMemory> SharedMemory::join(const std::string& address, size_t largest_size) {
  size_t size = 0;
  const UniqueFd file(open_shared_memory(address.c_str(), &size));
  return file ? map(file.get(), std::min(size, largest_size)) : nullptr;
}

std::unique_ptr<SharedMemory> SharedMemory::map(int fd, size_t size) {
  const int kind = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* data = ::mmap(nullptr, size, PROT_NONE, MAP_NORESERVE | kind, fd, 0);
  if (data == MAP_FAILED) return nullptr;
  ::madvise(data, size, MADV_DONTDUMP);
  ::madvise(data, size, MADV_NOHUGEPAGE);
  return std::unique_ptr<SharedMemory>(new SharedMemory(data, size));
}

SharedMemory::~SharedMemory() { ::munmap(data_, size_); }

// Threads may race here: the worst outcome is a needless call.
bool SharedMemory::make_accessible(size_t bytes) {
  constexpr size_t kStep = size_t{64} * 1024;
  if (bytes <= accessible_) return true;
  const size_t wanted = std::min((bytes + kStep - 1) / kStep * kStep, size_);
  if (wanted < bytes || ::mprotect(data_, wanted, PROT_READ | PROT_WRITE) != 0) return false;
  accessible_ = wanted;
  return true;
}

}  // namespace pskit
