#include "libpsmeasure/record/sources/kernel/ring_buffers.hpp"

#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <map>

#include "common/error.hpp"
#include "common/files.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/system/launcher.hpp"

namespace pskit {
namespace {

// What the kernel grants every user for each CPU. At 1 kHz it holds 13 seconds.
constexpr size_t kRingBytes = size_t{512} * 1024;
constexpr size_t kLargestRingBytes = size_t{8} << 20U;
constexpr size_t kAllStackRingsBytes = size_t{64} << 20U;
// 1,600 samples. Each thread has its own.
constexpr size_t kOwnRingBytes = size_t{64} * 1024;
// Final readings come once for each thread, but thousands of threads may end before psrun gets a
// CPU. So their rings are large where memory can be locked, and are the first to shrink.
constexpr size_t kAllReadingRingsBytes = size_t{8} << 20U;
constexpr size_t kReadingRingDivisor = 8;

[[noreturn]] void fail_to_map(int error) {
  if (error != EPERM) {
    fail("cannot map a sample buffer: {}; raise `ulimit -v`, or free some memory",
         errno_text(error));
  }
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  fail(
      "cannot lock even the smallest sample buffers: your profilers have used up "
      "kernel.perf_event_mlock_kb "
      "({} KB a CPU) and `ulimit -l` ({} KB); raise either, or use --engine timer",
      read_system_file("/proc/sys/kernel/perf_event_mlock_kb"), locked.rlim_cur / 1024);
}

size_t ring_bytes_for_stacks() {
  const auto cpus = static_cast<size_t>(::sysconf(_SC_NPROCESSORS_ONLN));
  const size_t ranks =
      std::clamp<size_t>(mpi_rank().value_or(MpiRank{}).ranks.value_or(1), 1, cpus);
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  const size_t allowed =
      kRingBytes / ranks + (::geteuid() == 0
                                ? kAllStackRingsBytes
                                : std::min<size_t>(locked.rlim_cur, kAllStackRingsBytes)) /
                               cpus;
  return std::bit_floor(std::clamp(allowed, kRingBytes / 4, kLargestRingBytes));
}

}  // namespace

RingBuffers::RingBuffers(Use use)
    : use_(use), stack_ring_bytes_(use == Use::kStacks ? ring_bytes_for_stacks() : 0) {}

// A sample takes this much of the ring even where the stack is smaller. psrun may be kept waiting
// for a CPU, or be coarsening, so if it can, a ring holds 64 samples, and those of 40 ms.
size_t RingBuffers::stack_bytes(uint64_t period_ns) const {
  constexpr uint64_t kPauseNs = 40000000;
  const uint64_t samples = std::max<uint64_t>(64, period_ns > 0 ? kPauseNs / period_ns : 0);
  return std::clamp<size_t>(stack_ring_bytes_ / samples / 8 * 8, 8192, kStackSnapshotBytes);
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
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  // The allowance is shared by all of a user's processes, so under MPI the first rank must not
  // take it all: rings shrink with the number of CPUs.
  const auto cpus = static_cast<size_t>(::sysconf(_SC_NPROCESSORS_ONLN));
  size_t bytes = std::max(page, cpus > 32  ? kRingBytes / 16
                                : cpus > 8 ? kRingBytes / 4
                                           : kRingBytes);
  bytes = std::max(bytes, stack_ring_bytes_);
  if (use_ == Use::kOwnThread) bytes = std::max(page, kOwnRingBytes);
  const auto least_reading_bytes = [&] {
    return std::max(page, std::min(bytes, kRingBytes) / kReadingRingDivisor);
  };
  size_t reading_bytes = roomy_reading_ring_bytes();
  while (!try_to_open(bytes, std::max(reading_bytes, least_reading_bytes()))) {
    const int error = errno;
    rings_.clear();
    if (reading_bytes > least_reading_bytes()) {
      reading_bytes /= 2;
      continue;
    }
    if (bytes == page && use_ == Use::kOwnThread) {
      fail("cannot map a sample buffer: {}; raise `ulimit -l`", errno_text(error));
    }
    if (bytes == page) fail_to_map(error);
    bytes /= 2;
  }
}

size_t RingBuffers::roomy_reading_ring_bytes() const {
  const auto count = static_cast<size_t>(std::ranges::count(writers_, true, &Writer::has_own_ring));
  if (count == 0) return 0;
  // No more than this process may lock by itself, since the rest is shared with other ranks.
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  const size_t allowed = std::min<size_t>(locked.rlim_cur, kAllReadingRingsBytes);
  return std::bit_floor(std::min(allowed / count, kRingBytes));
}

bool RingBuffers::try_to_open(size_t ring_bytes, size_t reading_ring_bytes) {
  std::map<int, int> ring_of;
  for (const Writer& writer : writers_) {
    if (!ring_of.contains(writer.ring_key())) {
      const size_t bytes = writer.has_own_ring ? reading_ring_bytes : ring_bytes;
      // An event that is not inherited owns the ring. It also keeps the kernel from swapping the
      // first thread's counters with a child's, which would lose that child's final reading.
      perf_event_attr attr = counting_attr(kNoEvent, Start::kWhenEnabled);
      stamp_records(attr);
      attr.watermark = true;
      attr.wakeup_watermark = use_ == Use::kThreadStarts ? 1 : static_cast<uint32_t>(bytes / 4);
      UniqueFd owner = require_perf_event(attr, writer.tid, writer.cpu);
      if (use_ == Use::kOwnThread) owner = out_of_the_way(std::move(owner));
      auto ring = Ring::map(owner, bytes);
      if (!ring) return false;
      ring_of[writer.ring_key()] = ring->fd();
      rings_.push_back(std::move(ring));
    }
  }
  for (const Writer& writer : writers_) {
    if (::ioctl(writer.fd, PERF_EVENT_IOC_SET_OUTPUT, ring_of.at(writer.ring_key())) != 0) {
      fail("cannot connect a counter to its buffer: {}", errno_text());
    }
  }
  return true;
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
  for (const auto& ring : rings_) ring->drain([&](std::string_view bytes) { stream_.add(bytes); });
  stream_.release(horizon, consume);
}

}  // namespace pskit
