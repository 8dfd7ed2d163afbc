#include "psprocess/symbols/live_lines.hpp"

#include <dwarf.h>

#include <algorithm>
#include <string_view>

#include "psprocess/symbols/dwarf_bytes.hpp"

namespace pskit::psprocess {
namespace {

// The state machine of DWARF 2 to 5, section 6.2, as far as files and lines need it.
class LineProgram {
 public:
  explicit LineProgram(ByteCursor table) : program_("") {
    uint64_t length = table.fixed(4);
    const bool is_wide = length == UINT32_MAX;
    if (is_wide) length = table.fixed(8);
    program_ = ByteCursor(table.take(length));
    const uint64_t version = program_.fixed(2);
    if (version >= 5) program_.take(2);  // the sizes of an address and a segment
    ByteCursor header(program_.take(program_.fixed(is_wide ? 8 : 4)));
    instruction_size_ = header.fixed(1);
    header.take(version >= 4 ? 2 : 1);  // operations in an instruction; the default of is_stmt
    line_base_ = (header.fixed(1) ^ 0x80U) - 0x80U;  // a signed byte
    line_range_ = std::max<uint64_t>(header.fixed(1), 1);
    opcode_base_ = std::max<uint64_t>(header.fixed(1), 1);
    operand_counts_ = header.take(opcode_base_ - 1);
  }

  // Empty after the last.
  std::vector<LiveLines::Row> next_sequence() {
    std::vector<LiveLines::Row> rows;
    for (LiveLines::Row row; !program_.is_at_end();) {
      if (step(row)) rows.push_back(row);
      if (row.ends_sequence) break;
    }
    return rows;
  }

 private:
  // Returns whether the opcode emits the row.
  bool step(LiveLines::Row& row) {
    const uint64_t opcode = program_.fixed(1);
    if (opcode >= opcode_base_) {
      row.address += (opcode - opcode_base_) / line_range_ * instruction_size_;
      row.line += line_base_ + (opcode - opcode_base_) % line_range_;
      return true;
    }
    switch (opcode) {
      case 0: {
        ByteCursor extended(program_.take(program_.leb128()));
        const uint64_t kind = extended.fixed(1);
        if (kind == DW_LNE_set_address) row.address = extended.fixed(8);
        row.ends_sequence = kind == DW_LNE_end_sequence;
        return row.ends_sequence;
      }
      case DW_LNS_copy:
        return true;
      case DW_LNS_advance_pc:
        row.address += program_.leb128() * instruction_size_;
        break;
      case DW_LNS_advance_line:
        row.line += program_.leb128(true);
        break;
      case DW_LNS_set_file:
        row.file = program_.leb128();
        break;
      case DW_LNS_const_add_pc:
        row.address += (255 - opcode_base_) / line_range_ * instruction_size_;
        break;
      case DW_LNS_fixed_advance_pc:
        row.address += program_.fixed(2);
        break;
      default:
        ByteCursor counts(operand_counts_);
        counts.take(opcode - 1);
        for (uint64_t left = counts.fixed(1); left > 0; --left) program_.leb128();
    }
    return false;
  }

  ByteCursor program_;
  uint64_t instruction_size_;
  uint64_t line_base_;
  uint64_t line_range_;
  uint64_t opcode_base_;
  std::string_view operand_counts_;
};

}  // namespace

bool may_overlay_code(Dwarf_Die& unit, const ObjectFile& file) {
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  if (file.code_sections().empty() || dwarf_getsrclines(&unit, &lines, &count) != 0) return false;
  const uint64_t code =
      std::ranges::min(file.code_sections(), {}, &ObjectFile::Section::start).start;
  bool is_in_sequence = false;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
    if (address >= code) break;
    if (address >= code / 2) return true;
    bool ends_sequence = false;
    dwarf_lineendsequence(dwarf_onesrcline(lines, i), &ends_sequence);
    is_in_sequence = !ends_sequence;
  }
  return is_in_sequence;
}

LiveLines::LiveLines(Dwarf_Die& unit, const ObjectFile& file) {
  Dwarf_Attribute attribute{};
  Dwarf_Word offset = 0;
  if (dwarf_formudata(dwarf_attr(&unit, DW_AT_stmt_list, &attribute), &offset) != 0) return;
  ByteCursor section(section_beside(unit, "debug_line"));
  section.take(offset);
  LineProgram program(section);
  for (auto rows = program.next_sequence(); !rows.empty(); rows = program.next_sequence()) {
    if (file.code_section_at(rows.front().address) == nullptr) continue;
    const uint64_t end = rows.back().address;
    std::erase_if(rows, [&](const Row& row) { return row.address == end && !row.ends_sequence; });
    rows_.insert(rows_.end(), rows.begin(), rows.end());
  }
  // Where one sequence ends, the next may start.
  std::ranges::stable_sort(
      rows_, {}, [](const Row& row) { return std::pair(row.address, !row.ends_sequence); });
}

const LiveLines::Row* LiveLines::row_at(uint64_t address) const {
  const auto next = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  return next == rows_.begin() || std::prev(next)->ends_sequence ? nullptr : &*std::prev(next);
}

}  // namespace pskit::psprocess
