#include "libpsmeasure/record/sources/timer/channel_reader.hpp"

#include <algorithm>
#include <cstddef>

#include "common/error.hpp"

namespace pskit {
namespace {

// A writer that has held a slot for this long was killed with it.
constexpr uint64_t kStallLimitNs = 1000000000;

constexpr size_t kPrivateSlots = 1024;
// The kernel's number for the calling thread's user time, which libc has no name for.
constexpr clockid_t kThreadUserClock = -3;

clockid_t clock_for(Usage usage, Sharing sharing) {
  if (usage == Usage::kUserTime) return kThreadUserClock;
  // psrun samples waiting threads from outside, so that no signal cuts a sleep short.
  return usage == Usage::kWallTime && sharing == Sharing::kPrivate ? CLOCK_MONOTONIC
                                                                   : CLOCK_THREAD_CPUTIME_ID;
}

ResourceUsage usage_in(const Slot& slot) {
  const auto& values = slot.payload.values;
  return {{static_cast<double>(values[0]) / 1e6, static_cast<double>(values[1]) / 1e6},
          values[2],
          values[3],
          values[4]};
}

}  // namespace

uint64_t period_ns_of(const PlannedEvent& event) {
  const uint64_t unit = nanoseconds_in_unit(event.route.event);
  return std::min<uint64_t>(event.threshold, INT64_MAX / unit) * unit;
}

ChannelReader::ChannelReader(const PlannedEvent* sampled, Sharing sharing)
    : slot_count_(sharing == Sharing::kShared ? size_t{kChannelSlots} : kPrivateSlots),
      stack_copies_(sampled != nullptr && sampled->callgraph != Callgraph::kNone ? kStackCopies
                                                                                 : 0) {
  const size_t size =
      offsetof(Channel, slots) + slot_count_ * sizeof(Slot) + stack_copies_ * sizeof(StackCopy);
  memory_ = SharedMemory::create(sharing, size);
  if (!memory_ || !memory_->make_accessible(size)) {
    if (sharing == Sharing::kPrivate) throw std::bad_alloc();
    fail("cannot make the {} MB of memory to share with the program: {}{}", size >> 20U,
         errno_text(), limit_advice());
  }
  channel_ = reinterpret_cast<Channel*>(memory_->data());
  channel_->slot_count = slot_count_;
  channel_->stack_copies = stack_copies_;
  if (sampled == nullptr) return;
  channel_->period_ns = period_ns_of(*sampled);
  channel_->clock = clock_for(sampled->route.usage.value(), sharing);
}

void ChannelReader::drain(bool is_last, const RecordConsumer& consume) {
  const uint64_t head =
      std::min<uint64_t>(__atomic_load_n(&channel_->head, __ATOMIC_ACQUIRE), tail_ + slot_count_);
  for (; tail_ < head; ++tail_) {
    Slot& slot = channel_->slots[tail_ % slot_count_];
    if (__atomic_load_n(&slot.kind, __ATOMIC_ACQUIRE) == kSlotEmpty) {
      if (!stalled_since_) stalled_since_ = monotonic_time();
      if (!is_last && monotonic_time() - *stalled_since_ < kStallLimitNs) break;
    } else if (const auto record = decode(slot)) {
      consume(*record);
    }
    stalled_since_.reset();
    __atomic_store_n(&slot.kind, kSlotEmpty, __ATOMIC_RELAXED);
  }
  __atomic_store_n(&channel_->tail, tail_, __ATOMIC_RELEASE);
  const uint64_t lost = __atomic_load_n(&channel_->lost_samples, __ATOMIC_RELAXED);
  if (lost > lost_so_far_)
    consume({monotonic_time(), 0, 0, Loss{lost - std::exchange(lost_so_far_, lost)}});
}

std::optional<Record> ChannelReader::decode(const Slot& slot) {
  const auto& values = slot.payload.values;
  const auto record = [&](auto what) {
    return Record{slot.time, slot.pid, slot.tid, std::move(what)};
  };
  const auto take_text = [&] {
    const auto node = texts_.extract(slot.tid);
    return node ? node.mapped() : std::string();
  };
  switch (slot.kind) {
    case kSlotFirstText:
      texts_[slot.tid].clear();
      [[fallthrough]];
    case kSlotMoreText:
      texts_[slot.tid].append(slot.payload.text, std::min<size_t>(slot.text_bytes, kSlotTextBytes));
      return std::nullopt;
    case kSlotExec:
    case kSlotThreadName:
      return record(ThreadName{take_text(), slot.kind == kSlotExec});
    case kSlotThreadStart:
      return record(ThreadStart{static_cast<pid_t>(values[0]), static_cast<pid_t>(values[1]),
                                static_cast<unsigned>(values[2])});
    case kSlotMapping:
      return record(Mapping{values[0], values[1], values[2], take_text(), ""});
    case kSlotSample:
      return record(
          SampleRecord{0, values[0], false, values[1], take_snapshot(values[0], values[2])});
    case kSlotThreadUsage:
    case kSlotProcessUsage:
      return record(FinalUsage{usage_in(slot), slot.kind == kSlotProcessUsage});
    case kSlotThreadEnd:
      return record(ThreadEnd{});
    case kSlotSignalTaken:
      signal_was_taken_ = true;
      return std::nullopt;
    case kSlotNoTimer:
      timer_error_ = static_cast<int>(values[0]);
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

std::shared_ptr<const Snapshot> ChannelReader::take_snapshot(uint64_t pc, uint64_t copy_number) {
  if (stack_copies_ == 0) return nullptr;
  auto snapshot = std::make_shared<Snapshot>();
  if (copy_number - 1 >= stack_copies_) return snapshot;
  StackCopy& copy = *stack_copy(channel_, copy_number - 1);
  Registers& registers = snapshot->registers.emplace(Registers{pc});
  std::copy_n(copy.registers, kRegisterCount, registers.values.begin());
  snapshot->stack.assign(copy.stack, std::min<size_t>(copy.bytes, sizeof copy.stack));
  __atomic_store_n(&copy.is_taken, 0, __ATOMIC_RELEASE);
  return snapshot;
}

}  // namespace pskit
