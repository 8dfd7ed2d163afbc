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
};

// Finds the program's frames in a snapshot. The tables are shared by all processes.
class Unwinder {
 public:
  explicit Unwinder(const ModuleTable& modules) : modules_(modules) {}

  Backtrace unwind(const Snapshot& snapshot, const AddressSpace& space);

 private:
  Backtrace by_tables(const Snapshot& snapshot, const AddressSpace& space);
  Backtrace by_frame_pointers(const Snapshot& snapshot, const AddressSpace& space);
  const FrameRules* rules_at(CodeLocation location);

  const ModuleTable& modules_;
  std::map<uint32_t, std::optional<UnwindTable>> tables_;
};

}  // namespace pskit
