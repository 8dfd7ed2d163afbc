#include "libpsmeasure/record/sources/regions/region_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

namespace pskit {
namespace {

constexpr size_t kCapacity = size_t{1} << 30U;
// A log takes 1 MB of addresses for each live thread.
constexpr size_t kCapacityWithLogs = size_t{16} << 30U;
// The program keeps the rest of a limited address space.
constexpr size_t kPartsOfAddressSpace = 32;
// No two threads write to one cache line.
constexpr size_t kAlignment = 64;

size_t round_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

template <typename Resource>
size_t limit_of(Resource resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

size_t header_bytes(size_t counters) {
  return round_up(sizeof(layout::Header) + counters * sizeof(layout::Counter), kAlignment);
}

}  // namespace

std::unique_ptr<RegionMemory> RegionMemory::create(Sharing sharing, layout::Requests requests,
                                                   const std::vector<layout::Counter>& counters) {
  size_t capacity = std::min(requests.logs_changes ? kCapacityWithLogs : kCapacity,
                             limit_of(RLIMIT_AS) / kPartsOfAddressSpace);
  if (sharing == Sharing::kShared) capacity = std::min(capacity, limit_of(RLIMIT_FSIZE));
  const size_t used = header_bytes(counters.size());
  errno = EFBIG;
  auto memory = capacity >= used ? SharedMemory::create(sharing, capacity) : nullptr;
  if (!memory || !memory->make_accessible(used)) return nullptr;
  requests.counter_count = static_cast<uint32_t>(counters.size());
  auto* header = reinterpret_cast<layout::Header*>(memory->data());
  header->version = layout::kLayoutVersion;
  header->capacity = capacity;
  header->requests = requests;
  header->used = used;
  std::ranges::copy(counters, layout::after<layout::Counter>(header));
  return std::unique_ptr<RegionMemory>(new RegionMemory(std::move(memory), requests, counters));
}

RegionMemory::Joining RegionMemory::join(const std::string& address) {
  auto memory = SharedMemory::join(address, limit_of(RLIMIT_AS) / kPartsOfAddressSpace);
  if (!memory || !memory->make_accessible(sizeof(layout::Header))) return {};
  auto* header = reinterpret_cast<layout::Header*>(memory->data());
  if (header->version != layout::kLayoutVersion) return {nullptr, true};
  const layout::Requests requests = header->requests;
  if (!memory->make_accessible(header_bytes(requests.counter_count))) return {};
  const std::span counters(layout::after<layout::Counter>(header), requests.counter_count);
  return {std::unique_ptr<RegionMemory>(new RegionMemory(std::move(memory), requests, counters))};
}

void* RegionMemory::allocate_bytes(size_t bytes) {
  bytes = round_up(bytes, kAlignment);
  uint64_t start = header().used;
  while (start <= memory_->size() && memory_->make_accessible(start + bytes)) {
    if (header().used.compare_exchange_weak(start, start + bytes)) return bytes_ + start;
  }
  header().is_full = 1;
  return nullptr;
}

// A thread is on the stack only once, so its link cannot change between the look and the exchange.
layout::Change* RegionMemory::take_log() {
  // Another process may have allocated what this one has not yet made accessible.
  const auto is_within_reach = [&](layout::Offset offset, uint64_t bytes) {
    return holds(offset, bytes, 0) && memory_->make_accessible(offset + bytes);
  };
  std::atomic<uint32_t>& spare = header().spare_log;
  for (uint32_t top = spare; is_within_reach(top * kAlignment, sizeof(layout::Thread));) {
    const auto& ended = *reinterpret_cast<const layout::Thread*>(bytes_ + top * kAlignment);
    const layout::Offset log = ended.log.get();
    if (!is_within_reach(log, layout::kLogEntries * sizeof(layout::Change))) break;
    if (spare.compare_exchange_weak(top, static_cast<uint32_t>(ended.next_spare_log.get()))) {
      return reinterpret_cast<layout::Change*>(bytes_ + log);
    }
  }
  return allocate<layout::Change>(layout::kLogBytesAfterFirst);
}

void RegionMemory::release_log_of(const layout::Thread& thread) {
  static_assert(kCapacityWithLogs / kAlignment <= UINT32_MAX);
  const layout::Offset offset = offset_of(&thread);
  layout::Cell& next = reinterpret_cast<layout::Thread*>(bytes_ + offset)->next_spare_log;
  std::atomic<uint32_t>& spare = header().spare_log;
  uint32_t top = spare;
  next.set(top);
  while (!spare.compare_exchange_weak(top, static_cast<uint32_t>(offset / kAlignment)))
    next.set(top);
}

bool RegionMemory::holds(layout::Offset offset, uint64_t bytes, uint64_t extra_bytes) const {
  const uint64_t end = std::min<uint64_t>(header().used, memory_->size());
  return offset != 0 && offset % kAlignment == 0 && offset < end && extra_bytes < end &&
         bytes + extra_bytes <= end - offset;
}

}  // namespace pskit
