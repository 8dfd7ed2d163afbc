#pragma once

#include <map>
#include <vector>

#include "libpsmeasure/record/processes/module_table.hpp"
#include "libpsmeasure/record/unwind/frame_rules.hpp"

namespace pskit {

struct Backtrace {
  // Innermost first. A caller's location is one byte back, within its call instruction.
  std::vector<CodeLocation> frames;
  bool is_truncated = true;
  bool met_unmapped_code = false;
  bool met_end_of_copy = false;
  bool ends_at_main = false;  // beyond the copy, so that only the C library's frames are missing
};

// Finds the calls that led to a sample, from a snapshot: the thread's registers and a copy of the
// top of its stack. The program has run on since, so its memory is never read.
//
// For each frame, it finds the binary that holds the address, takes that address's rules from the
// binary's unwind tables (.eh_frame, else .debug_frame), and applies them to get the caller's
// registers. Code with no tables is followed by its frame pointer. Where the kernel has already
// followed frame pointers, that chain is used, and the tables only add a leaf's missing caller.
//
// A blocked thread is the exception. Its memory is read as it stands, but its frame pointer is not
// known: see find_frame_pointer().
//
// Where the copy ends first, as it does in a large frame, the stack goes on for as long as each
// function has only one possible caller: see CallSites.
//
// A stack is whole only if it reaches a frame that is marked as outermost, or a null return
// address. It is truncated if the copy ends first, a rule cannot be evaluated, an address is in no
// mapping, the stack pointer stops rising, or there are more than kMaxStackDepth frames.
//
// libdw parses the tables, but its own unwinder is not used: that works out the rules again at
// every frame, and needs a session for each process. Here they are kept by binary and offset, for
// all processes. The `unwind` benchmark compares the two. Memory grows with distinct addresses.
//
// It is not thread-safe: the one thread that drains the samples owns it.
class Unwinder {
 public:
  explicit Unwinder(const ModuleTable& modules) : modules_(modules) {}

  Backtrace unwind(const Snapshot& snapshot, const AddressSpace& space);

  // Empty where the tables do not say.
  std::optional<CodeLocation> start_of_function(CodeLocation code);
  // The functions whose addresses one frame of a trace holds in its callee-saved registers.
  std::vector<CodeLocation> functions_held(const Snapshot& snapshot, const AddressSpace& space,
                                           const Backtrace& trace, size_t frame);

 private:
  Backtrace by_tables(const Snapshot& snapshot, const AddressSpace& space);
  Backtrace by_frame_pointers(const Snapshot& snapshot, const AddressSpace& space);
  std::optional<Registers> caller_without_tables(const Registers& callee, const Snapshot& snapshot,
                                                 const Backtrace& trace) const;
  void add_known_callers(Backtrace& trace);
  const FrameRules* rules_at(CodeLocation location);

  const ModuleTable& modules_;
  std::map<uint32_t, std::optional<UnwindTable>> tables_;
};

}  // namespace pskit
