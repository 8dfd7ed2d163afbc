#include "libpsmeasure/record/unwind/frame_rules.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>
#include "libpsmeasure/system/lazy_library.hpp"

namespace pskit {
namespace {

using Value = std::optional<uint64_t>;

// Arm signs a return address in the bits above these.
constexpr uint64_t kUserAddressBits = (uint64_t{1} << 48U) - 1;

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
      return left >= right ? 1 : 0;
    default:
      return std::nullopt;
  }
}

// The operations of real unwind tables: offsets, realigned stacks, PLTs and signal frames.
Value evaluate(const FrameRules::Expression& expression, const Registers& registers,
               const Snapshot& snapshot, Value frame_address) {
  const auto from_register = [&](uint64_t number, uint64_t offset) -> Value {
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

FrameRules::Expression copy_of(const Dwarf_Op* operations, size_t count) {
  FrameRules::Expression expression;
  for (size_t i = 0; i < count; ++i) {
    expression.push_back({operations[i].atom, operations[i].number, operations[i].number2});
  }
  return expression;
}

std::optional<FrameRules> rules_in(Dwarf_CFI* tables, uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (tables == nullptr || LAZY(DW, dwarf_cfi_addrframe)(tables, address, &frame) != 0)
    return std::nullopt;
  const std::unique_ptr<void, decltype(&std::free)> owner(frame, std::free);
  FrameRules rules;
  rules.return_register = static_cast<size_t>(
      LAZY(DW, dwarf_frame_info)(frame, nullptr, nullptr, &rules.is_signal_frame));
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (rules.return_register >= kRegisterCount ||
      LAZY(DW, dwarf_frame_cfa)(frame, &operations, &count) != 0) {
    return std::nullopt;
  }
  rules.frame_address = copy_of(operations, count);
  for (size_t number = 0; number < kRegisterCount; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (LAZY(DW, dwarf_frame_register)(frame, static_cast<int>(number), room.data(), &operations,
                                       &count) != 0)
      continue;
    if (count > 0) rules.saved.emplace_back(number, copy_of(operations, count));
    const bool is_undefined = count == 0 && operations != nullptr;
    if (number == rules.return_register) rules.is_outermost = is_undefined;
  }
  return rules;
}

}  // namespace

std::optional<Registers> FrameRules::caller_of(const Registers& callee,
                                               const Snapshot& snapshot) const {
  const Value frame = evaluate(frame_address, callee, snapshot, std::nullopt);
  if (!frame) return std::nullopt;
  Registers caller = callee;
  caller.values[kStackPointer] = frame;
  for (const auto& [number, expression] : saved) {
    const Value result = evaluate(expression, callee, snapshot, frame);
    const uint8_t last = expression.back().code;
    if (!result || last == DW_OP_stack_value || last == DW_OP_regx) {
      caller.values[number] = result;
    } else if (*result >= snapshot.stack_start()) {
      // Below the stack pointer, an epilogue has popped it already, and gcc's tables do not say so.
      caller.values[number] = snapshot.word_at(*result);
    }
  }
  if (!caller.values[return_register]) return std::nullopt;
  caller.pc = *caller.values[return_register] & kUserAddressBits;
  return caller;
}

UnwindTable::UnwindTable(ElfFile file)
    : file_(std::move(file)),
      eh_frame_(LAZY(DW, dwarf_getcfi_elf)(file_.handle()), LAZY(DW, dwarf_cfi_end)) {}

const FrameRules* UnwindTable::rules_at(uint64_t file_offset) {
  const auto [entry, is_new] = rules_.try_emplace(file_offset);
  if (is_new) {
    if (const auto address = file_.link_address(file_offset)) entry->second = read_rules(*address);
  }
  return entry->second ? &*entry->second : nullptr;
}

std::optional<FrameRules> UnwindTable::read_rules(uint64_t address) {
  if (auto rules = rules_in(eh_frame_.get(), address)) return rules;
  if (!dwarf_) {
    // Opening DWARF unpacks all of it, which is too dear for a look that will find nothing.
    const bool has_frames = !file_.section_content(".debug_frame").empty();
    dwarf_.emplace(
        has_frames ? LAZY(DW, dwarf_begin_elf)(file_.handle(), DWARF_C_READ, nullptr) : nullptr,
        LAZY(DW, dwarf_end));
  }
  return rules_in(LAZY(DW, dwarf_getcfi)(dwarf_->get()), address);
}

}  // namespace pskit
