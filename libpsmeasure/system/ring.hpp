#pragma once

#include <linux/perf_event.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "common/unique_fd.hpp"

namespace pskit {

// The buffer through which the kernel delivers one event's records, and those of the events
// redirected to it.
class Ring {
 public:
  // Takes over `fd`. Empty, with errno set, where the memory is refused.
  static std::unique_ptr<Ring> map(UniqueFd& fd, size_t data_bytes);
  Ring(const Ring&) = delete;
  Ring& operator=(const Ring&) = delete;
  ~Ring();

  int fd() const { return fd_.get(); }
  void drain(const std::function<void(std::string_view record)>& consume);

 private:
  Ring(UniqueFd fd, void* memory, size_t size) : fd_(std::move(fd)), memory_(memory), size_(size) {}

  UniqueFd fd_;
  void* memory_;
  size_t size_;
};

// Passes each waiting record, with its header, and frees its space.
void drain_ring(perf_event_mmap_page& control, std::string_view data,
                const std::function<void(std::string_view record)>& consume);

}  // namespace pskit
