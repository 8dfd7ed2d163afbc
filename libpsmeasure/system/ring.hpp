#pragma once

#include <linux/perf_event.h>
#include <unistd.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

namespace pskit {

size_t page_size();

// Unmaps the memory of a perf event. A forked child does not inherit that, and may have something
// else at its address by now, so there it does nothing.
struct UnmapPerfMemory {
  UnmapPerfMemory(size_t mapped_bytes = 0) : bytes(mapped_bytes) {}
  void operator()(perf_event_mmap_page* page) const;

  size_t bytes;
  pid_t owner = ::getpid();
};
using PerfMemory = std::unique_ptr<perf_event_mmap_page, UnmapPerfMemory>;

// The event's first page, and `data_bytes` of ring after it. Null, with errno set, where refused.
PerfMemory map_perf_memory(int fd, size_t data_bytes);

// The buffer through which the kernel delivers one event's records, and those of the events
// redirected to it.
class Ring {
 public:
  explicit Ring(PerfMemory memory) : memory_(std::move(memory)) {}

  void drain(const std::function<void(std::string_view record)>& consume);

 private:
  PerfMemory memory_;
};

// Passes each waiting record, with its header, and frees its space.
void drain_ring(perf_event_mmap_page& control, std::string_view data,
                const std::function<void(std::string_view record)>& consume);

}  // namespace pskit
