#include "libpsmeasure/record/sources/regions/call_reader.hpp"

#include <climits>

#include "common/text.hpp"

namespace pskit {
namespace {

// Centuries of calls. Below it, no sum of honest counts overflows.
constexpr uint64_t kMostCalls = uint64_t{1} << 62U;

}  // namespace

bool CallSums::add(const Board& board, const board::Thread& thread) {
  const board::Offset offset = thread.calls.get();
  if (offset == 0) return true;
  const auto* table = board.find<board::CallTable>(offset);
  const uint64_t slots = table != nullptr ? table->slots : UINT64_MAX;
  AddressSpace space;
  if (slots > board::kMaxCallSlots ||
      board.find<board::CallTable>(offset, slots * sizeof(board::CallSlot)) == nullptr ||
      !map_code(board, thread, space)) {
    return false;
  }
  const auto frame_at = [&](uint64_t address) {
    return sums_.intern(
        space.locate(address).value_or(CodeLocation{ModuleTable::kUnknown, address}));
  };
  for (const board::CallSlot& slot : std::span(board::after<const board::CallSlot>(table), slots)) {
    const uint64_t callee = slot.callee.get();
    const uint64_t caller = slot.caller.get();
    Stack stack;
    stack.samples = slot.calls.get();
    if (callee == 0 || stack.samples == 0) continue;
    if (stack.samples > kMostCalls - total_) return false;
    total_ += stack.samples;
    if (caller != 0) stack.frames.push_back(frame_at(caller));
    stack.frames.push_back(frame_at(callee));
    sums_.add(std::move(stack));
  }
  return true;
}

bool CallSums::map_code(const Board& board, const board::Thread& thread, AddressSpace& space) {
  for (board::Offset offset = thread.newest_mapping.get(); offset != 0;) {
    const auto* found = board.find<board::Mapping>(offset);
    if (found == nullptr) return false;
    const board::Mapping code = *found;
    if (code.previous >= offset || code.path_bytes > PATH_MAX ||
        code.build_id_bytes > code.build_id.size() ||
        board.find<board::Mapping>(offset, code.path_bytes) == nullptr) {
      return false;
    }
    const Mapping mapping{code.start,
                          code.length,
                          code.file_offset,
                          {board::after<const char>(found), code.path_bytes},
                          to_hex({code.build_id.data(), code.build_id_bytes})};
    space.map(code.start, code.length, modules_.first_byte_of(mapping));
    offset = code.previous;
  }
  return true;
}

CodeSamples CallSums::describe(std::vector<std::string>& notes) {
  return modules_.describe({}, sums_.table(), notes);
}

}  // namespace pskit
