#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/records/snapshot.hpp"
#include "libpsmeasure/record/unwind/call_sites.hpp"
#include "libpsmeasure/record/unwind/dwarf_expression.hpp"
#include "libpsmeasure/system/elf_file.hpp"

struct Dwarf;
struct Dwarf_CFI_s;

namespace pskit {

// How to get from the registers at one address to those of its caller.
struct FrameRules {
  DwarfExpression frame_address;  // the CFA: the stack pointer before the call
  std::vector<std::pair<size_t, DwarfExpression>> saved;  // any other register keeps its value
  size_t return_register = 0;
  bool is_outermost = false;
  bool is_signal_frame = false;
  bool is_from_debug_frame = false;

  // Empty where the snapshot does not reach far enough.
  std::optional<Registers> caller_of(const Registers& callee, const Snapshot& snapshot) const;
};

// One binary's unwind tables, as libdw reads them. Rules are kept, since callers repeat.
class UnwindTable {
 public:
  // It keeps no descriptor, since a program can have more libraries than psrun may have of those.
  // So for the parts that are seldom needed, it opens the file again.
  using Reopen = std::function<std::optional<ElfFile>()>;
  UnwindTable(ElfFile file, Reopen reopen);

  // Null where the tables say nothing.
  const FrameRules* rules_at(uint64_t file_offset);

  // How far into its function an offset lies.
  std::optional<uint64_t> depth_in_function(uint64_t file_offset);

  // Who can have called the function around an offset, by the binary alone.
  struct KnownCaller {
    std::optional<uint64_t> call_offset;
    bool is_main = false;
  };
  KnownCaller known_caller_at(uint64_t file_offset);

 private:
  std::optional<FrameRules> read_rules(uint64_t address);

  ElfFile file_;
  Reopen reopen_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> eh_frame_;
  std::optional<ElfFile> dwarf_file_;
  std::optional<std::unique_ptr<Dwarf, int (*)(Dwarf*)>> dwarf_;  // for .debug_frame, once needed
  std::unordered_map<uint64_t, std::optional<FrameRules>> rules_;
  // These two are read once they are needed.
  std::optional<CallSites> call_sites_;
  std::optional<std::vector<uint64_t>> function_starts_;
};

// Throws where libdw cannot be loaded, which is better learnt before the program starts.
void load_unwind_library();

}  // namespace pskit
