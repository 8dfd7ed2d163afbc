#include "libpsmeasure/record/sources/regions/call_reader.hpp"

#include <climits>

#include "common/text.hpp"

namespace pskit {
namespace {

// Centuries of calls. Below it, no sum of honest counts overflows.
constexpr uint64_t kMostCalls = uint64_t{1} << 62U;

}  // namespace

bool CallSums::add(const RegionMemory& memory, const layout::Thread& thread) {
  const layout::Offset offset = thread.calls.get();
  if (offset == 0) return true;
  const auto* table = memory.find<layout::CallTable>(offset);
  const uint64_t slots = table != nullptr ? table->slots : UINT64_MAX;
  AddressSpace space;
  if (slots > layout::kMaxCallSlots ||
      memory.find<layout::CallTable>(offset, slots * sizeof(layout::CallSlot)) == nullptr ||
      !map_code(memory, thread, space)) {
    return false;
  }
  const auto code_at = [&](uint64_t address) {
    return space.locate(address).value_or(CodeLocation{ModuleTable::kUnknown, address});
  };
  for (const layout::CallSlot& slot :
       std::span(layout::after<const layout::CallSlot>(table), slots)) {
    const uint64_t callee = slot.callee.get();
    const uint64_t caller = slot.caller.get();
    const uint64_t calls = slot.calls.get();
    if (callee == 0 || calls == 0) continue;
    if (calls > kMostCalls - total_) return false;
    total_ += calls;
    CompletedSample call{.weight = calls, .stack = {code_at(callee)}};
    if (caller != 0) call.stack.push_back(code_at(caller));
    book_.add(call, modules_);
  }
  return true;
}

bool CallSums::map_code(const RegionMemory& memory, const layout::Thread& thread,
                        AddressSpace& space) {
  for (layout::Offset offset = thread.newest_mapping.get(); offset != 0;) {
    const auto* found = memory.find<layout::Mapping>(offset);
    if (found == nullptr) return false;
    const layout::Mapping code = *found;
    if (code.previous >= offset || code.path_bytes > PATH_MAX ||
        code.build_id_bytes > code.build_id.size() ||
        memory.find<layout::Mapping>(offset, code.path_bytes) == nullptr) {
      return false;
    }
    const Mapping mapping{code.start,
                          code.length,
                          code.file_offset,
                          {layout::after<const char>(found), code.path_bytes},
                          to_hex({code.build_id.data(), code.build_id_bytes})};
    space.map(code.start, code.length, modules_.first_byte_of(mapping));
    offset = code.previous;
  }
  return true;
}

Profile CallSums::describe(Caveats& caveats) {
  return link_profile(book_.snapshot(true), modules_, caveats);
}

}  // namespace pskit
