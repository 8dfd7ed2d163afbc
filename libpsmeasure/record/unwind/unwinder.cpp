#include "libpsmeasure/record/unwind/unwinder.hpp"

#include "libpsmeasure/record/unwind/frame_search.hpp"
#include "libpsreport/model/runtimes.hpp"

namespace pskit {
namespace {

// kernel.perf_event_max_stack, unless it has been changed.
constexpr size_t kKernelChainLimit = 127;

#ifdef __x86_64__
constexpr bool kSearchesFrames = true;
constexpr bool kHasFramelessTrampolines = true;
constexpr std::array<size_t, 6> kCalleeSaved = {3, 6, 12, 13, 14, 15};
#else
constexpr bool kSearchesFrames = false;
constexpr bool kHasFramelessTrampolines = false;
constexpr std::array<size_t, 10> kCalleeSaved = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28};
#endif

// Code with no tables, such as a JIT compiler's, usually keeps frame pointers.
std::optional<Registers> follow_frame_pointer(const Registers& callee, const Snapshot& snapshot) {
  const auto frame = callee.values[kFramePointer];
  const auto return_address = frame ? snapshot.word_at(*frame + 8) : std::nullopt;
  if (!return_address || *return_address == 0 || frame < callee.values[kStackPointer])
    return std::nullopt;
  Registers caller{*return_address};
  caller.values[kFramePointer] = snapshot.word_at(*frame);
  caller.values[kStackPointer] = *frame + 16;
  return caller;
}

}  // namespace

Backtrace Unwinder::unwind(const Snapshot& snapshot, const AddressSpace& space) {
  if (!snapshot.registers) return {};
  return snapshot.frame_pointer_chain.empty() ? by_tables(snapshot, space)
                                              : by_frame_pointers(snapshot, space);
}

Backtrace Unwinder::by_tables(const Snapshot& snapshot, const AddressSpace& space) {
  Backtrace trace;
  Registers registers = *snapshot.registers;
  for (bool was_interrupted = true; trace.frames.size() < kMaxStackDepth;) {
    const uint64_t address = registers.pc - (was_interrupted ? 0 : 1);
    const auto location = space.locate(address);
    trace.met_unmapped_code = !location;
    if (!location) break;
    trace.frames.push_back(*location);
    const FrameRules* rules = rules_at(*location);
    auto caller = rules != nullptr ? rules->caller_of(registers, snapshot)
                                   : caller_without_tables(registers, snapshot, trace);
    if (kSearchesFrames && !caller && rules != nullptr && !rules->is_outermost &&
        !registers.values[kFramePointer]) {
      const auto depth = tables_.at(location->module).value().depth_in_function(location->offset);
      const auto stack_pointer = registers.values[kStackPointer];
      if (depth && stack_pointer) {
        registers.values[kFramePointer] =
            find_frame_pointer(address - *depth, address, *stack_pointer, snapshot, space);
        caller = rules->caller_of(registers, snapshot);
      }
    }
    trace.is_truncated = !(rules != nullptr && rules->is_outermost) && !(caller && caller->pc == 0);
    trace.met_end_of_copy = trace.is_truncated && rules != nullptr && !caller;
    if (!trace.is_truncated || !caller) break;
    // Only a function that has called nothing can share its caller's stack pointer.
    if (!was_interrupted && caller->values[kStackPointer] <= registers.values[kStackPointer]) break;
    was_interrupted = rules != nullptr && rules->is_signal_frame;
    registers = *caller;
  }
  if (trace.met_end_of_copy) add_known_callers(trace);
  return trace;
}

// `python -X perf` calls its interpreter through a trampoline for each function. That takes one
// word of stack, which holds the frame pointer only in some versions, and keeps all registers.
std::optional<Registers> Unwinder::caller_without_tables(const Registers& callee,
                                                         const Snapshot& snapshot,
                                                         const Backtrace& trace) const {
  const size_t count = trace.frames.size();
  const auto stack_pointer = callee.values[kStackPointer];
  const bool is_trampoline =
      kHasFramelessTrampolines && count > 1 && stack_pointer &&
      !modules_[trace.frames.back().module].is_file() &&
      interpreter_in(modules_[trace.frames[count - 2].module].path) == Interpreter::kPython;
  if (!is_trampoline) return follow_frame_pointer(callee, snapshot);
  const auto return_address = snapshot.word_at(*stack_pointer + 8);
  if (!return_address || *return_address == 0) return std::nullopt;
  Registers caller = callee;
  caller.pc = *return_address;
  caller.values[kStackPointer] = *stack_pointer + 16;
  if (callee.values[kFramePointer] == stack_pointer)
    caller.values[kFramePointer] = snapshot.word_at(*stack_pointer);
  return caller;
}

std::optional<CodeLocation> Unwinder::start_of_function(CodeLocation code) {
  if (rules_at(code) == nullptr) return std::nullopt;
  const auto depth = tables_.at(code.module).value().depth_in_function(code.offset);
  if (!depth) return std::nullopt;
  code.offset -= *depth;
  return code;
}

std::vector<CodeLocation> Unwinder::functions_held(const Snapshot& snapshot,
                                                   const AddressSpace& space,
                                                   const Backtrace& trace, size_t frame) {
  std::optional<Registers> registers = snapshot.registers;
  for (size_t i = 0; registers && i < frame; ++i) {
    const FrameRules* rules = rules_at(trace.frames[i]);
    registers = rules != nullptr ? rules->caller_of(*registers, snapshot) : std::nullopt;
  }
  std::vector<CodeLocation> functions;
  for (const size_t number : kCalleeSaved) {
    const auto value = registers ? registers->values[number] : std::nullopt;
    const auto code = value ? space.locate(*value) : std::nullopt;
    const auto start = code ? start_of_function(*code) : std::nullopt;
    if (start && start->offset == code->offset) functions.push_back(*start);
  }
  return functions;
}

void Unwinder::add_known_callers(Backtrace& trace) {
  const uint32_t module = trace.frames.back().module;
  UnwindTable& table = tables_.at(module).value();
  while (trace.frames.size() < kMaxStackDepth) {
    const UnwindTable::KnownCaller caller = table.known_caller_at(trace.frames.back().offset);
    trace.ends_at_main = caller.is_main;
    if (!caller.call_offset) return;
    trace.frames.push_back({module, *caller.call_offset});
  }
}

Backtrace Unwinder::by_frame_pointers(const Snapshot& snapshot, const AddressSpace& space) {
  std::vector<uint64_t> chain = snapshot.frame_pointer_chain;
  // Compilers give a leaf no frame even when told to keep them, and the chain then skips its
  // caller.
  const Registers& leaf = *snapshot.registers;
  const auto leaf_location = space.locate(leaf.pc);
  const FrameRules* rules = leaf_location ? rules_at(*leaf_location) : nullptr;
  const auto caller =
      rules != nullptr && !rules->is_outermost ? rules->caller_of(leaf, snapshot) : std::nullopt;
  if (caller && caller->values[kFramePointer] == leaf.values[kFramePointer])
    chain.insert(chain.begin() + 1, caller->pc);

  Backtrace trace;
  for (const uint64_t address : chain) {
    const auto location = space.locate(address - (trace.frames.empty() ? 0 : 1));
    if (!location) return trace;
    trace.frames.push_back(*location);
  }
  trace.is_truncated =
      chain.size() < 2 ||
      snapshot.frame_pointer_chain.size() + snapshot.kernel_chain.size() >= kKernelChainLimit;
  return trace;
}

const FrameRules* Unwinder::rules_at(CodeLocation location) {
  if (modules_.is_lost(location.module)) return nullptr;
  const auto [entry, is_new] = tables_.try_emplace(location.module);
  if (is_new) {
    const auto open = [&modules = modules_, location] { return modules.open(location.module); };
    if (auto file = open()) entry->second.emplace(std::move(*file), open);
  }
  return entry->second ? entry->second->rules_at(location.offset) : nullptr;
}

}  // namespace pskit
