#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"

#include <array>
#include <ctime>

#include "libpsmeasure/system/newer_linux.hpp"

namespace pskit {

void inherit(perf_event_attr& attr, Scope scope) {
  attr.inherit = true;
  kInheritThreadFlag.set(attr, !scope.includes_children);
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
  attr.precise_ip = encoding.precise_ip & 3U;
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

void record_data(perf_event_attr& attr) {
  attr.sample_type |= PERF_SAMPLE_ADDR;
  if ((attr.sample_type & PERF_SAMPLE_REGS_USER) != 0) return;
  // With an empty chain and an empty stack, it is laid out as a sample with callers is.
  record_callers(attr, Callgraph::kDwarf, 0);
  attr.exclude_callchain_kernel = true;
}

perf_event_attr tracking_attr(Start start, Scope scope) {
  perf_event_attr attr = sampling_attr(kNoEvent, 0, start, scope);
  attr.task = true;
  attr.comm = true;
  attr.comm_exec = true;
  attr.mmap = true;
  attr.mmap2 = true;
  kBuildIdFlag.set(attr, true);
  return attr;
}

}  // namespace pskit
