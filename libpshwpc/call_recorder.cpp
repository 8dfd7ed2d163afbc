#include "libpshwpc/call_recorder.hpp"

#include <algorithm>
#include <cerrno>

#include "libpshwpc/loaded_code.hpp"

namespace pskit::api {
namespace {

constexpr size_t kFirstSlots = 64;

// The pair's slot, or the free one in which it belongs.
layout::CallSlot& slot_for(std::span<layout::CallSlot> slots, uintptr_t caller, uintptr_t callee) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  for (uint64_t place = (caller * 31 + callee) * kGoldenRatio >> 32U;; ++place) {
    layout::CallSlot& slot = slots[place & (slots.size() - 1)];
    const uint64_t held = slot.callee.get();
    if (held == 0 || (held == callee && slot.caller.get() == caller)) return slot;
  }
}

void fill(std::span<layout::CallSlot> slots, uintptr_t caller, uintptr_t callee, uint64_t calls) {
  layout::CallSlot& slot = slot_for(slots, caller, callee);
  slot.caller.set(caller);
  slot.calls.set(calls);
  slot.callee.set(callee);
}

}  // namespace

void CallRecorder::enter(const Frame& frame) noexcept {
  const uintptr_t caller = stack_.enter(frame);
  if (!slots_.empty()) {
    layout::CallSlot& slot = slot_for(slots_, caller, frame.function);
    if (slot.callee.get() != 0) return slot.calls.add(1);
  }
  const int programs_errno = errno;
  if (!add_pair(caller, frame.function)) thread_.missed_calls.add(1);
  errno = programs_errno;
}

bool CallRecorder::add_pair(uintptr_t caller, uintptr_t callee) noexcept {
  if (2 * pairs_ >= slots_.size() && !grow()) return false;
  // A forked child has seen the entry of neither.
  if (caller != 0) describe_code(caller);
  describe_code(callee);
  fill(slots_, caller, callee, 1);
  ++pairs_;
  return true;
}

// The old table stays whole, for a reader that is in the middle of it.
bool CallRecorder::grow() noexcept {
  const size_t count = std::max(kFirstSlots, 2 * slots_.size());
  if (count > layout::kMaxCallSlots) return false;
  auto* table = memory_.allocate<layout::CallTable>(count * sizeof(layout::CallSlot));
  if (table == nullptr) return false;
  table->slots = count;
  const std::span larger(layout::after<layout::CallSlot>(table), count);
  for (const layout::CallSlot& slot : slots_) {
    if (slot.callee.get() != 0)
      fill(larger, slot.caller.get(), slot.callee.get(), slot.calls.get());
  }
  slots_ = larger;
  thread_.calls.set(memory_.offset_of(table));
  return true;
}

void CallRecorder::describe_code(uintptr_t address) noexcept {
  const layout::Offset newest = thread_.newest_mapping.get();
  for (const auto* known = memory_.find<layout::Mapping>(newest); known != nullptr;
       known = memory_.find<layout::Mapping>(known->previous)) {
    if (address - known->start < known->length) return;
  }
  layout::Mapping* mapping = describe_code_at(address, memory_);
  if (mapping == nullptr) return;
  mapping->previous = newest;
  thread_.newest_mapping.set(memory_.offset_of(mapping));
}

}  // namespace pskit::api
