#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "libpsmeasure/record/data/access_rules.hpp"
#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {

// Where one binary has its variables, and what its instructions touch. It reads each part when that
// is first needed, and keeps no file open. Addresses are link-time ones.
class BinaryLayout {
 public:
  using Opener = std::function<std::optional<ElfFile>()>;

  explicit BinaryLayout(Opener open);

  // Of a byte in a mapping of its code, which may begin before the code does.
  std::optional<uint64_t> address_of_code(uint64_t file_offset) const;
  bool holds(uint64_t address) const { return segment_at(address) != nullptr; }
  // Null where no symbol has it.
  const Symbol* variable_at(uint64_t address);
  // See AccessRules.
  const Access& access_of_sample(uint64_t address, bool is_at_fault);

 private:
  const ElfFile::Segment* segment_at(uint64_t address) const;
  void read_variables();
  void split_common_block(const Symbol& block);
  const AccessRules* rules_around(uint64_t address);

  Opener open_;
  std::vector<ElfFile::Segment> segments_;  // those that are loaded
  std::optional<std::map<uint64_t, Symbol>> variables_;
  std::optional<std::vector<Symbol>> common_variables_;
  std::optional<std::vector<uint64_t>> function_starts_;
  std::map<uint64_t, AccessRules> functions_;
  size_t decoded_instructions_ = 0;
  std::unordered_map<uint64_t, Access> accesses_;
};

}  // namespace pskit
