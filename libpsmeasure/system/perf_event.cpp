#include "libpsmeasure/system/perf_event.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>

#include "common/error.hpp"
#include "libpsmeasure/system/newer_linux.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit {

perf_event_attr counting_attr(const Encoding& encoding, Start start) {
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = encoding.type;
  attr.config = encoding.config;
  attr.config1 = encoding.config1;
  attr.config2 = encoding.config2;
  attr.exclude_user = !encoding.in_user;
  attr.exclude_kernel = !encoding.in_kernel;
  attr.exclude_hv = !encoding.in_kernel;
  attr.disabled = start != Start::kNow;
  attr.enable_on_exec = start == Start::kAtExec;
  attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return attr;
}

UniqueFd open_perf_event(perf_event_attr& attr, pid_t tid, int cpu, int group) {
  for (;;) {
    const long fd = ::syscall(SYS_perf_event_open, &attr, tid, cpu, group, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 && errno == EOPNOTSUPP && attr.exclude_guest == 0) {
      attr.exclude_guest = true;  // Apple's PMUs count only so; AMD's precise sampling refuses it
      continue;
    }
    if (fd >= 0 || errno != EINVAL) return UniqueFd(static_cast<int>(fd));
    if ((attr.read_format & kReadLostRecords) != 0) {
      attr.read_format &= ~kReadLostRecords;
    } else if (kBuildIdFlag.is_set(attr)) {
      kBuildIdFlag.set(attr, false);
    } else {
      return {};
    }
  }
}

UniqueFd require_perf_event(perf_event_attr& attr, pid_t tid, int cpu) {
  UniqueFd fd = open_perf_event(attr, tid, cpu);
  if (!fd) fail_to_open(errno, attr, tid);
  return fd;
}

UniqueFd out_of_the_way(UniqueFd fd) {
  constexpr int kHighDescriptor = 512;
  if (!fd) return fd;
  UniqueFd high(::fcntl(fd.get(), F_DUPFD_CLOEXEC, kHighDescriptor));
  return high ? std::move(high) : std::move(fd);
}

uint64_t id_of(int fd) {
  uint64_t id = 0;
  if (::ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0) fail("cannot identify a counter: {}", errno_text());
  return id;
}

void enable(int fd) {
  if (::ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0) fail("cannot start a counter: {}", errno_text());
}

Reading read_counter(int fd, std::optional<uint64_t>* lost) {
  // A counter that cannot be read gives a reading that never ran, which no report shows as a count.
  std::array<uint64_t, 4> fields{};
  if (::read(fd, fields.data(), sizeof fields) == sizeof fields && lost != nullptr)
    *lost = fields[3];
  return {fields[0], fields[1], fields[2]};
}

std::optional<uint64_t> records_lost_by(const std::vector<UniqueFd>& fds) {
  uint64_t sum = 0;
  for (const UniqueFd& fd : fds) {
    if (!fd) continue;
    std::optional<uint64_t> lost;
    read_counter(fd.get(), &lost);
    if (!lost) return std::nullopt;
    sum += *lost;
  }
  return sum;
}

}  // namespace pskit
