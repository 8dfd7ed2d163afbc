// The stack machine in which unwind tables say where a frame and its saved registers are.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "libpsmeasure/record/records/snapshot.hpp"

namespace pskit {

// A DW_OP_* code and its operands, as libdw decodes them.
struct DwarfOperation {
  uint8_t code;
  uint64_t first = 0;
  uint64_t second = 0;
};

using DwarfExpression = std::vector<DwarfOperation>;

// Knows the operations of real unwind tables: offsets, realigned stacks, PLTs and signal frames.
// Empty for any other, and where a register or a word of the stack is not in the snapshot.
std::optional<uint64_t> evaluate(const DwarfExpression& expression, const Registers& registers,
                                 const Snapshot& snapshot, std::optional<uint64_t> frame_address);

}  // namespace pskit
