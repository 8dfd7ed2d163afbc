// perf_event_open: the attributes that each use needs, as pure functions, and the calls.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <optional>
#include <span>

#include "common/unique_fd.hpp"
#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"
#include "libpsmeasure/record/records/engine.hpp"
#include "libpsmeasure/record/records/records.hpp"

namespace pskit {

// The kernel silently lengthens a clock's period to this.
inline constexpr uint64_t kMinClockPeriodNs = 10000;
inline constexpr Encoding kNoEvent{PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY};
// PERF_FORMAT_LOST, of Linux 6.0.
inline constexpr uint64_t kReadLostRecords = 1U << 4U;

enum class Start { kNow, kAtExec, kWhenEnabled };

inline Start start_for(const Target& target) {
  return target.is_running ? Start::kWhenEnabled : Start::kAtExec;
}

perf_event_attr counting_attr(const Encoding& encoding, Start start);
// Extends the event to the threads, and perhaps the processes, that the task goes on to start.
void inherit(perf_event_attr& attr, Scope scope);
// Gives the event's records the fields that decode_record expects.
void stamp_records(perf_event_attr& attr);
perf_event_attr sampling_attr(const Encoding& encoding, uint64_t period, Start start, Scope scope);
// The DWARF numbers of the registers that a sample with callers holds, in the kernel's order.
// kRegisterCount stands for the pc.
std::span<const size_t> sampled_registers();
// Adds the kernel's chain of callers, the registers, and this much of the stack to each sample.
void record_callers(perf_event_attr& attr, Callgraph kind, size_t stack_bytes);
// Reports births, ends, names and mappings of code.
perf_event_attr tracking_attr(Start start, Scope scope);

// The period at which one sample of a term stands for `threshold` of the event; empty where that
// is not a whole number.
std::optional<uint64_t> period_of(const Term& term, uint64_t threshold);

// Drops from `attr` the optional features that this kernel lacks. Sets errno on failure.
UniqueFd open_perf_event(perf_event_attr& attr, pid_t tid, int cpu, int group = -1);
// Throws on failure, with the cause and the fix.
UniqueFd require_perf_event(perf_event_attr& attr, pid_t tid, int cpu);

uint64_t id_of(int fd);
void enable(int fd);
// `lost` is set where the event was opened with kReadLostRecords.
Reading read_counter(int fd, std::optional<uint64_t>* lost = nullptr);

}  // namespace pskit
