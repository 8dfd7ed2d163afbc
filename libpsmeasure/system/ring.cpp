#include "libpsmeasure/system/ring.hpp"

#include <sys/mman.h>

#include <cstring>
#include <string>

namespace pskit {
namespace {

size_t page_size() { return static_cast<size_t>(::sysconf(_SC_PAGESIZE)); }

}  // namespace

std::unique_ptr<Ring> Ring::map(UniqueFd& fd, size_t data_bytes) {
  const size_t size = page_size() + data_bytes;
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::unique_ptr<Ring>(new Ring(std::move(fd), memory, size));
}

Ring::~Ring() { ::munmap(memory_, size_); }

void Ring::drain(const std::function<void(std::string_view record)>& consume) {
  const std::string_view data(static_cast<const char*>(memory_) + page_size(), size_ - page_size());
  drain_ring(*static_cast<perf_event_mmap_page*>(memory_), data, consume);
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
