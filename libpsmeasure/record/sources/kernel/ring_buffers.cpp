#include "libpsmeasure/record/sources/kernel/ring_buffers.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <map>

#include "common/error.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"

namespace pskit {
namespace {

[[noreturn]] void fail_to_map() {
  throw OutOfRoom(OutOfRoom::Of::kLockedMemory,
                  fmt::format("cannot map a sample buffer: {}; raise `ulimit {}`", errno_text(),
                              errno == EPERM ? "-l" : "-v"));
}

}  // namespace

RingBuffers RingBuffers::of_own_thread() {
  constexpr uint64_t kOwnRingBytes = uint64_t{64} * 1024;  // 1,600 samples
  return RingBuffers(
      {.cpus = {kAnyCpu}, .other_bytes = std::max<uint64_t>(kOwnRingBytes, page_size())});
}

void RingBuffers::add(int event_fd, pid_t tid, int cpu) {
  writers_.push_back({event_fd, tid, cpu});
}

void RingBuffers::add(int event_fd, pid_t tid, int cpu, size_t index) {
  add(event_fd, tid, cpu);
  stream_.name_event(id_of(event_fd), index);
}

void RingBuffers::add_counter(int event_fd, pid_t tid, int cpu, size_t index) {
  add(event_fd, tid, cpu, index);
  writers_.back().has_own_ring = true;
}

void RingBuffers::open() {
  std::ranges::stable_sort(writers_, {}, &Writer::ring_key);
  // A mapping keeps its event alive, so only the owner of the ring in hand takes a descriptor.
  UniqueFd owner;
  for (size_t i = 0; i < writers_.size(); ++i) {
    if (writers_[i].cpu == kAnyCpu) {
      map_own_ring(writers_[i]);
      continue;
    }
    if (i == 0 || writers_[i].ring_key() != writers_[i - 1].ring_key()) {
      owner.reset();
      owner = map_ring(writers_[i]);
    }
    if (::ioctl(writers_[i].fd, PERF_EVENT_IOC_SET_OUTPUT, owner.get()) != 0)
      fail("cannot connect a counter to its buffer: {}", errno_text());
  }
}

// An event that is not inherited owns the ring. It also keeps the kernel from swapping the first
// thread's counters with a child's, which would lose that child's final reading.
UniqueFd RingBuffers::map_ring(const Writer& first) {
  const uint64_t bytes = first.has_own_ring ? sizes_.reading_bytes : sizes_.ring_bytes(first.cpu);
  perf_event_attr attr = counting_attr(kNoEvent, Start::kWhenEnabled);
  stamp_records(attr);
  attr.watermark = true;
  attr.wakeup_watermark = wake_ == Wake::kAtEachRecord ? 1 : static_cast<uint32_t>(bytes / 4);
  UniqueFd owner = require_perf_event(attr, first.tid, first.cpu);
  PerfMemory memory = map_perf_memory(owner.get(), bytes);
  if (!memory) fail_to_map();
  rings_.emplace_back(std::move(memory));
  return owner;
}

// Before Linux 6.2, a hardware event that follows its thread to any CPU cannot write to the ring of
// a software event.
void RingBuffers::map_own_ring(const Writer& writer) {
  // A thread of the program has no planner to go back to, and takes what is left.
  for (uint64_t bytes = sizes_.ring_bytes(kAnyCpu); bytes >= page_size(); bytes /= 2) {
    if (PerfMemory memory = map_perf_memory(writer.fd, bytes)) {
      rings_.emplace_back(std::move(memory));
      return;
    }
  }
  fail_to_map();
}

std::vector<int> RingBuffers::descriptors() const {
  // Every event that writes to a ring is woken with it. Unlike the ring's owner, these stay
  // pollable until the last thread that inherited them has ended.
  std::map<std::pair<pid_t, int>, int> one_for_each_ring;
  for (const Writer& writer : writers_) {
    one_for_each_ring.emplace(std::pair(writer.tid, writer.ring_key()), writer.fd);
  }
  std::vector<int> fds;
  fds.reserve(one_for_each_ring.size());
  for (const auto& [ring, fd] : one_for_each_ring) fds.push_back(fd);
  return fds;
}

void RingBuffers::drain(const RecordConsumer& consume) {
  // A lone ring has no other to wait for.
  const uint64_t horizon = rings_.size() == 1 ? UINT64_MAX : monotonic_time();
  for (Ring& ring : rings_) ring.drain([&](std::string_view bytes) { stream_.add(bytes); });
  stream_.release(horizon, consume);
}

}  // namespace pskit
