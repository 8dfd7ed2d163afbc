#include "libpsmeasure/record/unwind/frame_rules.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/lazy_library.hpp"
#include "common/unwind_index.hpp"

namespace pskit {
namespace {

// Arm signs a return address in the bits above these.
constexpr uint64_t kUserAddressBits = (uint64_t{1} << 48U) - 1;

DwarfExpression copy_of(const Dwarf_Op* operations, size_t count) {
  DwarfExpression expression;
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

void load_unwind_library() { LAZY(DW, dwarf_getcfi_elf); }

std::optional<Registers> FrameRules::caller_of(const Registers& callee,
                                               const Snapshot& snapshot) const {
  const auto frame = evaluate(frame_address, callee, snapshot, std::nullopt);
  if (!frame) return std::nullopt;
  Registers caller = callee;
  caller.values[kStackPointer] = frame;
  for (const auto& [number, expression] : saved) {
    const auto result = evaluate(expression, callee, snapshot, frame);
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

UnwindTable::UnwindTable(ElfFile file, Reopen reopen)
    : file_(std::move(file)),
      reopen_(std::move(reopen)),
      eh_frame_(LAZY(DW, dwarf_getcfi_elf)(file_.handle()), LAZY(DW, dwarf_cfi_end)) {
  file_.close_descriptor();
}

const FrameRules* UnwindTable::rules_at(uint64_t file_offset) {
  const auto [entry, is_new] = rules_.try_emplace(file_offset);
  if (is_new) {
    if (const auto address = file_.link_address(file_offset)) entry->second = read_rules(*address);
  }
  return entry->second ? &*entry->second : nullptr;
}

std::optional<uint64_t> UnwindTable::depth_in_function(uint64_t file_offset) {
  if (!function_starts_) {
    const auto file = reopen_();
    if (!file) return std::nullopt;
    function_starts_ = function_starts(file->section_content(".eh_frame_hdr"),
                                       file->section_address(".eh_frame_hdr"));
  }
  const uint64_t address = file_.link_address(file_offset).value_or(0);
  const auto next = std::ranges::upper_bound(*function_starts_, address);
  if (next == function_starts_->begin()) return std::nullopt;
  return address - *std::prev(next);
}

UnwindTable::KnownCaller UnwindTable::known_caller_at(uint64_t file_offset) {
  // Only .eh_frame has an index of where functions start.
  const FrameRules* rules = rules_at(file_offset);
  if (rules == nullptr || rules->is_from_debug_frame) return {};
  if (!call_sites_) {
    const auto file = reopen_();
    if (!file) return {};
    call_sites_.emplace(*file);
  }
  const uint64_t address = file_.link_address(file_offset).value();
  return {call_sites_->only_call_to(address), call_sites_->is_main(address)};
}

std::optional<FrameRules> UnwindTable::read_rules(uint64_t address) {
  if (auto rules = rules_in(eh_frame_.get(), address)) return rules;
  if (!dwarf_) {
    // Opening DWARF unpacks all of it, which is too dear for a look that will find nothing.
    dwarf_file_ = reopen_();
    if (dwarf_file_ && dwarf_file_->section_content(".debug_frame").empty()) dwarf_file_.reset();
    dwarf_.emplace(dwarf_file_
                       ? LAZY(DW, dwarf_begin_elf)(dwarf_file_->handle(), DWARF_C_READ, nullptr)
                       : nullptr,
                   LAZY(DW, dwarf_end));
    if (dwarf_file_) dwarf_file_->close_descriptor();
  }
  auto rules = rules_in(LAZY(DW, dwarf_getcfi)(dwarf_->get()), address);
  if (rules) rules->is_from_debug_frame = true;
  return rules;
}

}  // namespace pskit
