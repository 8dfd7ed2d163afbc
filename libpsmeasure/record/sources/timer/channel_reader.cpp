#include "libpsmeasure/record/sources/timer/channel_reader.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>

#include "common/error.hpp"
#include "common/lists.hpp"

namespace pskit {
namespace {

constexpr size_t kPrivateSlots = 1024;
// The kernel's number for the calling thread's user time, which libc has no name for.
constexpr clockid_t kThreadUserClock = -3;

clockid_t clock_for(Usage usage, Sharing sharing) {
  if (usage == Usage::kUserTime) return kThreadUserClock;
  // psrun samples waiting threads from outside, so that no signal cuts a sleep short.
  return usage == Usage::kWallTime && sharing == Sharing::kPrivate ? CLOCK_MONOTONIC
                                                                   : CLOCK_THREAD_CPUTIME_ID;
}

SlotState state_of(const Slot& slot) {
  return std::bit_cast<SlotState>(__atomic_load_n(&slot.state, __ATOMIC_ACQUIRE));
}

void set_state(Slot& slot, SlotState state) {
  __atomic_store_n(&slot.state, std::bit_cast<uint64_t>(state), __ATOMIC_RELEASE);
}

ResourceUsage usage_in(const Slot& slot) {
  const auto& values = slot.payload.values;
  return {{static_cast<double>(values[0]) / 1e6, static_cast<double>(values[1]) / 1e6},
          values[2],
          values[3],
          values[4]};
}

}  // namespace

ChannelReader::ChannelReader(const PlannedEvent* sampled, Sharing sharing)
    : sharing_(sharing),
      slot_count_(sharing == Sharing::kShared ? size_t{kChannelSlots} : kPrivateSlots),
      stack_copies_(sampled != nullptr && needs_snapshot(*sampled) ? kStackCopies : 0) {
  // The copies follow all the slots, whether those are used or not.
  const size_t size = stack_copies_ > 0 ? sizeof(Channel) + stack_copies_ * sizeof(StackCopy)
                                        : offsetof(Channel, slots) + slot_count_ * sizeof(Slot);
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
  channel_->copies_only_registers = sampled->callgraph == Callgraph::kNone;
  channel_->period_ns = period_ns_of(*sampled);
  channel_->clock = clock_for(sampled->route.usage.value(), sharing);
}

void ChannelReader::drain(bool is_last, const RecordConsumer& consume) {
  // Read before the late slots are, so that each thread's records stay in order.
  const uint64_t head =
      std::min<uint64_t>(__atomic_load_n(&channel_->head, __ATOMIC_ACQUIRE), tail_ + slot_count_);
  read_late_slots(consume);
  // A writer may have died between its claim and moving the head.
  while (tail_ < head + (is_last ? 1 : 0)) read_next_slot(consume);
  __atomic_store_n(&channel_->tail, tail_, __ATOMIC_RELEASE);
  if (is_last) give_up_on_late_slots();

  // Until the end, the agent's threads may yet say which of the lost samples were theirs.
  if (!is_last && sharing_ == Sharing::kShared) return;
  const uint64_t lost = __atomic_load_n(&channel_->lost_samples, __ATOMIC_ACQUIRE) + never_filled_;
  if (lost > told_loss_)
    consume({monotonic_time(), 0, 0, Loss{lost - std::exchange(told_loss_, lost)}});
}

void ChannelReader::want_pages(pid_t tid, std::vector<uint64_t> pages) {
  auto& wanted = channel_->wanted_pages[static_cast<size_t>(tid) % kWantedLists];
  for (const uint64_t page : wanted) add_once(pages, page);
  pages.resize(kWantedPages);
  for (size_t i = 0; i < kWantedPages; ++i)
    __atomic_store_n(&wanted[i], pages[i], __ATOMIC_RELAXED);
}

bool ChannelReader::signal_was_taken() const {
  return __atomic_load_n(&channel_->signal_was_taken, __ATOMIC_RELAXED) != 0;
}

int ChannelReader::timer_error() const {
  return __atomic_load_n(&channel_->timer_error, __ATOMIC_RELAXED);
}

uint64_t ChannelReader::lost_records() const {
  return __atomic_load_n(&channel_->lost_records, __ATOMIC_RELAXED);
}

void ChannelReader::read_late_slots(const RecordConsumer& consume) {
  for (Slot* slot : std::exchange(late_slots_, {})) {
    const SlotState state = state_of(*slot);
    if (state.fields.phase != kSlotReady) {
      late_slots_.push_back(slot);
      continue;
    }
    if (const auto record = decode(*slot, state)) consume(*record);
    set_state(*slot, {.fields = {0, 0, kSlotSpent, 0}});
  }
}

void ChannelReader::read_next_slot(const RecordConsumer& consume) {
  const uint64_t place = tail_++;
  Slot& slot = channel_->slots[place % slot_count_];
  if (std::ranges::count(late_slots_, &slot) > 0) return;
  const SlotState state = state_of(slot);
  if (state.fields.phase == kSlotClaimed) return late_slots_.push_back(&slot);
  if (state.fields.phase == kSlotReady) {
    if (const auto record = decode(slot, state)) consume(*record);
  }
  set_state(slot, free_state(place + slot_count_, slot_count_));
}

void ChannelReader::give_up_on_late_slots() {
  for (const Slot* slot : std::exchange(late_slots_, {}))
    never_filled_ += state_of(*slot).fields.periods;
}

std::optional<Record> ChannelReader::decode(const Slot& slot, SlotState state) {
  const auto& values = slot.payload.values;
  const auto record = [&](auto what) {
    return Record{slot.time, slot.pid, slot.tid, std::move(what)};
  };
  const auto take_text = [&] {
    const auto node = texts_.extract(slot.tid);
    return node ? node.mapped() : std::string();
  };
  const uint8_t kind = state.fields.kind;
  switch (kind) {
    case kSlotFirstText:
      texts_[slot.tid].clear();
      [[fallthrough]];
    case kSlotMoreText:
      texts_[slot.tid].append(slot.payload.text, ::strnlen(slot.payload.text, kSlotTextBytes));
      return std::nullopt;
    case kSlotExec:
    case kSlotThreadName:
      return record(ThreadName{take_text(), kind == kSlotExec});
    case kSlotThreadStart:
      return record(ThreadStart{static_cast<pid_t>(values[0]), static_cast<pid_t>(values[1]),
                                static_cast<unsigned>(values[2])});
    case kSlotMapping:
      return record(Mapping{values[0], values[1], values[2], take_text(), "",
                            file_id(values[3] >> 32U, values[3] & UINT32_MAX, values[4])});
    case kSlotSample:
      if (stack_copies_ > 0 && values[1] == 0) samples_without_copy_ += state.fields.periods;
      return record(SampleRecord{0, values[0], false, state.fields.periods,
                                 take_snapshot(values[0], values[1])});
    case kSlotThreadUsage:
    case kSlotProcessUsage:
      return record(FinalUsage{usage_in(slot), kind == kSlotProcessUsage});
    case kSlotThreadEnd:
      return record(ThreadEnd{});
    case kSlotLoss:
      told_loss_ += values[0];
      return record(Loss{values[0]});
    case kSlotUnknownCode:
      if (on_unknown_code_)
        on_unknown_code_(slot.pid, slot.tid, values[0], static_cast<int>(values[1]));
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
  snapshot->is_at_fault = copy.is_at_fault != 0;
  snapshot->stack.assign(copy.stack, std::min<size_t>(copy.bytes, sizeof copy.stack));
  for (size_t i = 0; i < std::min<size_t>(copy.window_count, std::size(copy.windows)); ++i) {
    const Window& window = copy.windows[i];
    snapshot->windows.push_back(
        {window.address, {window.memory, std::min<size_t>(window.bytes, kWindowBytes)}});
  }
  __atomic_store_n(&copy.is_taken, 0, __ATOMIC_RELEASE);
  return snapshot;
}

}  // namespace pskit
