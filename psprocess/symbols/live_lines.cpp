#include "psprocess/symbols/live_lines.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <string_view>

namespace pskit::psprocess {
namespace {

// Little-endian numbers from untrusted bytes. Past their end, all are 0.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  bool is_at_end() const { return rest_.empty(); }

  std::string_view take(uint64_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t fixed(uint64_t size) {
    const std::string_view bytes = take(size).substr(0, sizeof(uint64_t));
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      value |= uint64_t{static_cast<uint8_t>(bytes[i])} << 8 * i;
    return value;
  }

  // A negative number wraps around, which suits adding it.
  uint64_t leb128(bool is_signed = false) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed(1);
      value |= (byte & 0x7fU) << shift;
      if ((byte & 0x80U) != 0) continue;
      return is_signed && (byte & 0x40U) != 0 && shift < 57 ? value | ~uint64_t{0} << (shift + 7)
                                                            : value;
    }
    return value;
  }

 private:
  std::string_view rest_;
};

// libdw has unpacked it, if it was compressed.
std::string_view line_section(Elf* elf) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    const char* name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (name == nullptr || !std::string_view(name).ends_with("debug_line")) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr)
      return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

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
  ByteCursor section(line_section(dwarf_getelf(dwarf_cu_getdwarf(unit.cu))));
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
