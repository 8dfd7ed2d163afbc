#include "libpsmeasure/record/unwind/frame_search.hpp"

#include <algorithm>

namespace pskit {
namespace {

constexpr uint64_t kPrologueBytes = 64;
constexpr uint64_t kMostReadCode = 2048;
// With -fstack-clash-protection, a large frame grows by this much at a time.
constexpr uint64_t kStackProbeBytes = 4096;
// Saved registers, pushed arguments, and padding for alignment.
constexpr uint64_t kBytesAboveLocals = 160;
constexpr uint64_t kLargestSearchedFrame = 65536;
constexpr uint64_t kFrameAlignment = 16;

struct Locals {
  uint64_t bytes = 0;
  bool may_be_more = false;
};

// From the code between a function's start and `pc`, past which may lie another function's.
Locals locals_of(uint64_t function, uint64_t pc, const Snapshot& snapshot) {
  std::optional<uint64_t> bytes;
  for (uint64_t at = function; at < std::min(function + kMostReadCode, pc); ++at) {
    const uint64_t code = snapshot.word_at(at).value_or(0);
    // A register is subtracted from %rsp or moved to it, or %rsp is aligned.
    if ((code & 0xc7fffbU) == 0xc42948 || (code & 0xc7fffbU) == 0xc48948 ||
        (code & 0xffffffU) == 0xe48348)
      return {bytes.value_or(0), true};
    if (bytes || at >= function + kPrologueBytes) continue;
    if ((code & 0xffffffU) == 0xec8348) bytes = code >> 24U & 0x7fU;  // sub $N, %rsp
    if ((code & 0xffffffU) == 0xec8148) bytes = code >> 24U & 0x7fffffffU;
    if ((code & 0xffffffffU) == 0x80c48348) bytes = 128;  // add $-128, %rsp, which is shorter
    if (bytes == kStackProbeBytes) return {0, true};
  }
  return {bytes.value_or(0), false};
}

// `code` is the 8 bytes before a return address.
bool ends_in_indirect_call(uint64_t code) {
  const auto is_of_length = [&](unsigned length) {
    return (code >> (64 - 8 * length) & 0x38ffU) == 0x10ff;
  };
  return is_of_length(2) || is_of_length(3) || is_of_length(4) || is_of_length(6) ||
         is_of_length(7);
}

}  // namespace

std::optional<uint64_t> find_frame_pointer(uint64_t function, uint64_t pc, uint64_t stack_pointer,
                                           const Snapshot& snapshot, const AddressSpace& space) {
  const Locals locals = locals_of(function, pc, snapshot);
  const uint64_t above_locals = stack_pointer + locals.bytes;
  const uint64_t lowest = (above_locals + kFrameAlignment - 1) / kFrameAlignment * kFrameAlignment;
  std::optional<uint64_t> after_other_call;
  for (uint64_t frame = lowest; frame - lowest < kLargestSearchedFrame; frame += kFrameAlignment) {
    const bool is_near = !locals.may_be_more && frame - lowest < kBytesAboveLocals;
    const auto address = snapshot.word_at(frame + 8);
    if (!address || (!is_near && after_other_call)) break;
    const auto code = space.locate(*address) ? snapshot.word_at(*address - 8) : std::nullopt;
    if (!code) continue;
    const bool is_direct = (*code >> 24U & 0xffU) == 0xe8;
    const auto distance = static_cast<uint64_t>(static_cast<int32_t>(*code >> 32U));
    if (is_direct && *address + distance == function) return frame;
    if (is_near && !after_other_call && (is_direct || ends_in_indirect_call(*code)))
      after_other_call = frame;
  }
  return after_other_call;
}

}  // namespace pskit
