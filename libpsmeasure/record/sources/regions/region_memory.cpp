#include "libpsmeasure/record/sources/regions/region_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>

#include "common/clock.hpp"
#include "common/error.hpp"
#include "common/files.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

constexpr size_t kCapacity = size_t{1} << 30U;
// A log takes 1 MB of addresses for each thread.
constexpr size_t kCapacityWithLogs = size_t{16} << 30U;
// The program keeps the rest of a limited address space.
constexpr size_t kPartsOfAddressSpace = 32;
constexpr size_t kGrowthBytes = size_t{64} * 1024;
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
  UniqueFd file;
  if (sharing == Sharing::kShared) {
    capacity = std::min(capacity, limit_of(RLIMIT_FSIZE));
    errno = EFBIG;
    if (capacity < header_bytes(counters.size())) return nullptr;
    file.reset(::memfd_create("pskit-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    // If the program could shrink the file, a read of it would kill psrun.
    if (!file || ::ftruncate(file.get(), static_cast<off_t>(capacity)) != 0 ||
        ::fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
      return nullptr;
    }
  }
  auto made = map(file.get(), capacity);
  if (!made || !made->make_accessible(file ? capacity : header_bytes(counters.size())))
    return nullptr;
  requests.counter_count = static_cast<uint32_t>(counters.size());
  made->file_ = std::move(file);
  made->requests_ = requests;
  made->counters_ = counters;
  layout::Header& header = made->header();
  header.key = made->key_ = monotonic_time();
  header.version = layout::kLayoutVersion;
  header.capacity = capacity;
  header.requests = requests;
  header.used = header_bytes(counters.size());
  std::ranges::copy(counters, layout::after<layout::Counter>(&header));
  return made;
}

RegionMemory::Joining RegionMemory::join(const std::string& address) {
  // Once psrun has ended, the path may name any file of some other process.
  const std::vector<std::string> parts = words(address);
  if (parts.size() != 2 || !parts[0].starts_with("/proc/") || !is_regular_file(parts[0])) return {};
  const UniqueFd file(::open(parts[0].c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK));
  layout::Header header{};
  if (::pread(file.get(), &header, sizeof header, 0) != sizeof header ||
      parse_integer<uint64_t>(parts[1]) != header.key) {
    return {};
  }
  if (header.version != layout::kLayoutVersion) return {nullptr, true};
  auto joined =
      map(file.get(), std::min(header.capacity, limit_of(RLIMIT_AS) / kPartsOfAddressSpace));
  if (!joined || !joined->make_accessible(header_bytes(header.requests.counter_count))) return {};
  joined->requests_ = header.requests;
  const auto* counters = layout::after<layout::Counter>(&joined->header());
  joined->counters_.assign(counters, counters + header.requests.counter_count);
  return {std::move(joined)};
}

// With no access at first, so that neither mlockall nor a core dump fills it.
std::unique_ptr<RegionMemory> RegionMemory::map(int fd, size_t size) {
  void* memory = ::mmap(nullptr, size, PROT_NONE,
                        MAP_NORESERVE | (fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED), fd, 0);
  if (memory == MAP_FAILED) return nullptr;
  ::madvise(memory, size, MADV_DONTDUMP);
  ::madvise(memory, size, MADV_NOHUGEPAGE);
  return std::unique_ptr<RegionMemory>(new RegionMemory(memory, size));
}

RegionMemory::~RegionMemory() { ::munmap(bytes_, size_); }

std::string RegionMemory::address() const {
  return fmt::format("/proc/{}/fd/{} {}", ::getpid(), file_.get(), key_);
}

// Threads may race here: the worst outcome is a needless call.
bool RegionMemory::make_accessible(size_t bytes) {
  if (bytes <= accessible_) return true;
  const size_t wanted = std::min(round_up(bytes, kGrowthBytes), size_);
  if (wanted < bytes || ::mprotect(bytes_, wanted, PROT_READ | PROT_WRITE) != 0) return false;
  accessible_ = wanted;
  return true;
}

void* RegionMemory::allocate_bytes(size_t bytes) {
  bytes = round_up(bytes, kAlignment);
  uint64_t start = header().used;
  while (start <= size_ && make_accessible(start + bytes)) {
    if (header().used.compare_exchange_weak(start, start + bytes)) return bytes_ + start;
  }
  header().is_full = 1;
  return nullptr;
}

bool RegionMemory::holds(layout::Offset offset, uint64_t bytes, uint64_t extra_bytes) const {
  const uint64_t end = std::min<uint64_t>(header().used, size_);
  return offset != 0 && offset % kAlignment == 0 && offset < end && extra_bytes < end &&
         bytes + extra_bytes <= end - offset;
}

}  // namespace pskit
