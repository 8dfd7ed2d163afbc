#include "libpsmeasure/system/perf_event.hpp"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <cmath>
#include <ctime>

#include "common/error.hpp"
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

void inherit(perf_event_attr& attr, Scope scope) {
  attr.inherit = true;
  attr.inherit_thread = !scope.includes_children;
}

void stamp_records(perf_event_attr& attr) {
  attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attr.sample_id_all = true;
  attr.use_clockid = true;
  attr.clockid = CLOCK_MONOTONIC;
}

perf_event_attr sampling_attr(const Encoding& encoding, uint64_t period, Start start, Scope scope) {
  perf_event_attr attr = counting_attr(encoding, start);
  inherit(attr, scope);
  stamp_records(attr);
  attr.sample_period = period;
  attr.read_format |= kReadLostRecords;
  return attr;
}

std::span<const size_t> sampled_registers() {
#if defined(__x86_64__)
  static constexpr auto kOrder =
      std::to_array<size_t>({0, 3, 2, 1, 4, 5, 6, 7, kRegisterCount, 8, 9, 10, 11, 12, 13, 14, 15});
#else
  static constexpr auto kOrder = [] {
    std::array<size_t, kRegisterCount + 1> order{};
    for (size_t i = 0; i < order.size(); ++i) order[i] = i;
    return order;
  }();
#endif
  return kOrder;
}

void record_callers(perf_event_attr& attr, Callgraph kind, size_t stack_bytes) {
  if (kind == Callgraph::kNone) return;
  // Enough to find the caller of a leaf that keeps no frame.
  constexpr uint32_t kTopOfStack = 256;
  attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attr.exclude_callchain_user = kind == Callgraph::kDwarf;
  // Newer kernels refuse an ordinary user who asks for kernel frames, even if none can come.
  attr.exclude_callchain_kernel = attr.exclude_kernel;
  attr.sample_stack_user =
      kind == Callgraph::kDwarf ? static_cast<uint32_t>(stack_bytes) : kTopOfStack;
#if defined(__x86_64__)
  attr.sample_regs_user = 0xff01ff;  // all but the flags and the segments
#else
  attr.sample_regs_user = (uint64_t{1} << sampled_registers().size()) - 1;
#endif
}

perf_event_attr tracking_attr(Start start, Scope scope) {
  perf_event_attr attr = sampling_attr(kNoEvent, 0, start, scope);
  attr.task = true;
  attr.comm = true;
  attr.comm_exec = true;
  attr.mmap = true;
  attr.mmap2 = true;
  attr.build_id = true;
  return attr;
}

std::optional<uint64_t> period_of(const Term& term, uint64_t threshold) {
  if (term.weight == 1) return threshold;
  const double period = static_cast<double>(threshold) / term.weight;
  if (period < 1 || period > 1e18 || std::abs(period - std::round(period)) > period * 1e-15)
    return std::nullopt;
  return static_cast<uint64_t>(std::round(period));
}

UniqueFd open_perf_event(perf_event_attr& attr, pid_t tid, int cpu, int group) {
  for (;;) {
    const long fd = ::syscall(SYS_perf_event_open, &attr, tid, cpu, group, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0 || errno != EINVAL) return UniqueFd(static_cast<int>(fd));
    if ((attr.read_format & kReadLostRecords) != 0) {
      attr.read_format &= ~kReadLostRecords;
    } else if (attr.build_id != 0) {
      attr.build_id = false;  // Linux 5.12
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

}  // namespace pskit
