// The attributes of the events that write records, as pure functions.
#pragma once

#include <span>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/snapshot.hpp"
#include "libpsmeasure/system/perf_event.hpp"

namespace pskit {

inline Start start_within(std::optional<Scope> scope, Start start) {
  return scope && scope->starts_late ? Start::kWhenEnabled : start;
}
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
// Adds the data address and the registers, after any callers.
void record_data(perf_event_attr& attr);
// Reports starts, ends, names and mappings of code.
perf_event_attr tracking_attr(Start start, Scope scope);

}  // namespace pskit
