#include "libpsmeasure/record/unwind/dwarf_expression.hpp"

#include <dwarf.h>

#include <array>

namespace pskit {
namespace {

using Value = std::optional<uint64_t>;

Value combine(uint8_t code, uint64_t left, uint64_t right) {
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right % 64);
    case DW_OP_ge:
      return static_cast<int64_t>(left) >= static_cast<int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

Value evaluate(const DwarfExpression& expression, const Registers& registers,
               const Snapshot& snapshot, Value frame_address) {
  const auto from_register = [&](uint64_t number, uint64_t offset) -> Value {
#if defined(__x86_64__)
    // The rule of a PLT stub reads the program counter, which a snapshot keeps apart.
    constexpr uint64_t kProgramCounter = 16;
    if (number == kProgramCounter) return registers.pc + offset;
#endif
    const Value value = number < kRegisterCount ? registers.values[number] : std::nullopt;
    return value ? Value(*value + offset) : value;
  };
  std::array<uint64_t, 16> stack{};
  size_t size = 0;
  for (const auto& [code, first, second] : expression) {
    Value result;
    if (code == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (code == DW_OP_bregx || code == DW_OP_regx) {
      result = from_register(first, code == DW_OP_bregx ? second : 0);
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      result = from_register(code - DW_OP_breg0, first);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      result = code - DW_OP_lit0;
    } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
      result = first;
    } else if (size >= 1 && (code == DW_OP_plus_uconst || code == DW_OP_stack_value)) {
      result = stack[--size] + (code == DW_OP_plus_uconst ? first : 0);
    } else if (size >= 1 && code == DW_OP_deref) {
      result = snapshot.word_at(stack[--size]);
    } else if (size >= 2) {
      size -= 2;
      result = combine(code, stack[size], stack[size + 1]);
    }
    if (!result || size == stack.size()) return std::nullopt;
    stack[size++] = *result;
  }
  return size > 0 ? Value(stack[size - 1]) : std::nullopt;
}

}  // namespace pskit
