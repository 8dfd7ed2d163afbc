#include "libpsmeasure/system/ring.hpp"

#include <sys/mman.h>

#include <cstring>
#include <string>

namespace pskit {

size_t page_size() { return static_cast<size_t>(::sysconf(_SC_PAGESIZE)); }

void UnmapPerfMemory::operator()(perf_event_mmap_page* page) const {
  if (::getpid() == owner) ::munmap(page, bytes);
}

PerfMemory map_perf_memory(int fd, size_t data_bytes) {
  const size_t bytes = page_size() + data_bytes;
  // A reader writes only to tell how much of a ring it has read.
  const int access = data_bytes > 0 ? PROT_READ | PROT_WRITE : PROT_READ;
  void* memory = ::mmap(nullptr, bytes, access, MAP_SHARED, fd, 0);
  return {memory != MAP_FAILED ? static_cast<perf_event_mmap_page*>(memory) : nullptr, bytes};
}

void Ring::drain(const std::function<void(std::string_view record)>& consume) {
  const std::string_view all(reinterpret_cast<const char*>(memory_.get()),
                             memory_.get_deleter().bytes);
  drain_ring(*memory_, all.substr(page_size()), consume);
}

void drain_ring(perf_event_mmap_page& control, std::string_view data,
                const std::function<void(std::string_view record)>& consume) {
  std::string wrapped;  // a record that runs past the end, made contiguous
  const uint64_t head = __atomic_load_n(&control.data_head, __ATOMIC_ACQUIRE);
  for (uint64_t tail = control.data_tail; tail < head;) {
    // Records are aligned to 8 bytes, so a header never wraps.
    const size_t start = tail % data.size();
    perf_event_header header{};
    std::memcpy(&header, data.data() + start, sizeof header);
    if (header.size < sizeof header || header.size > head - tail) break;
    std::string_view record = data.substr(start, header.size);
    if (record.size() < header.size) {
      record = wrapped.assign(record).append(data.substr(0, header.size - record.size()));
    }
    consume(record);
    tail += header.size;
  }
  __atomic_store_n(&control.data_tail, head, __ATOMIC_RELEASE);
}

}  // namespace pskit
