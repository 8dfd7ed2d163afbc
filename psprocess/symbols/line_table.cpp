#include "psprocess/symbols/line_table.hpp"

#include <dwarf.h>

#include <algorithm>

#include "common/files.hpp"

namespace pskit::psprocess {
namespace {

// The header and the state machine of DWARF 2 to 5, section 6.2, as far as files and lines need
// them.
class LineProgram {
 public:
  using Row = LineTable::Row;
  using File = LineTable::File;

  LineProgram(const LineSections& sections, uint64_t offset) : sections_(sections) {
    ByteCursor table = sections.tables;
    table.take(offset);
    uint64_t length = table.fixed(4);
    offset_size_ = length == UINT32_MAX ? 8 : 4;
    if (offset_size_ == 8) length = table.fixed(8);
    program_ = table.part(length);
    version_ = program_.fixed(2);
    if (version_ >= 5) program_.take(2);  // the sizes of an address and a segment
    header_ = program_.part(program_.fixed(offset_size_));
    instruction_size_ = header_.byte();
    header_.take(version_ >= 4 ? 2 : 1);  // operations in an instruction; the default of is_stmt
    line_base_ = static_cast<uint32_t>((header_.byte() ^ 0x80U) - 0x80U);  // a signed byte
    line_range_ = std::max(static_cast<uint32_t>(header_.byte()), 1U);
    opcode_base_ = std::max(static_cast<uint32_t>(header_.byte()), 1U);
    operand_counts_ = header_.take(opcode_base_ - 1);
  }

  // By the numbers that rows and calls give them.
  std::vector<File> read_files(std::string_view unit_directory) {
    if (version_ >= 5) return read_entries(read_entries({}));
    std::vector<File> directories = {{{}, unit_directory}};
    for (auto name = header_.text(); !name.empty(); name = header_.text())
      directories.push_back({{}, name});
    std::vector<File> files(1);
    for (auto name = header_.text(); !name.empty(); name = header_.text()) {
      files.push_back({name_at(directories, header_.leb128()), name});
      header_.leb128();  // its time
      header_.leb128();  // its size
    }
    return files;
  }

  // Of the rows at one address, only the last. False once there are no more.
  bool read_sequence(std::vector<Row>& rows) {
    rows.clear();
    for (Row row; row.file != Row::kEndOfSequence && !program_.is_at_end();) {
      if (!step(row)) continue;
      if (!rows.empty() && rows.back().address == row.address) rows.pop_back();
      rows.push_back(row);
    }
    return !rows.empty();
  }

 private:
  static std::string_view name_at(const std::vector<File>& directories, uint64_t index) {
    return index < directories.size() ? directories[index].name : std::string_view();
  }

  // DWARF 5 describes directories and files alike.
  std::vector<File> read_entries(const std::vector<File>& directories) {
    std::vector<std::pair<uint64_t, uint64_t>> fields(header_.byte());
    for (auto& [content, form] : fields) {
      content = header_.leb128();
      form = header_.leb128();
    }
    std::vector<File> entries;
    for (uint64_t left = header_.leb128(); left > 0 && !fields.empty() && !header_.is_at_end();
         --left) {
      File& entry = entries.emplace_back();
      for (const auto& [content, form] : fields) {
        const auto [number, text] = read_field(form);
        if (content == DW_LNCT_path) entry.name = text;
        if (content == DW_LNCT_directory_index) entry.directory = name_at(directories, number);
      }
    }
    return entries;
  }

  std::pair<uint64_t, std::string_view> read_field(uint64_t form) {
    switch (form) {
      case DW_FORM_string:
        return {0, header_.text()};
      case DW_FORM_line_strp:
      case DW_FORM_strp: {
        ByteCursor strings(form == DW_FORM_strp ? sections_.strings : sections_.line_strings);
        strings.take(header_.fixed(offset_size_));
        return {0, strings.text()};
      }
      case DW_FORM_udata:
        return {header_.leb128(), {}};
      case DW_FORM_data1:
        return {header_.byte(), {}};
      case DW_FORM_data2:
        return {header_.fixed(2), {}};
      case DW_FORM_data4:
        return {header_.fixed(4), {}};
      case DW_FORM_data8:
        return {header_.fixed(8), {}};
      case DW_FORM_data16:
      case DW_FORM_block:
        header_.take(form == DW_FORM_block ? header_.leb128() : 16);
        return {};
      default:
        // What follows a field of unknown size cannot be found.
        header_ = {};
        return {};
    }
  }

  // Returns whether the opcode emits the row.
  bool step(Row& row) {
    const auto opcode = static_cast<uint32_t>(program_.byte());
    if (opcode >= opcode_base_) {
      row.address += (opcode - opcode_base_) / line_range_ * instruction_size_;
      row.line += line_base_ + (opcode - opcode_base_) % line_range_;
      return true;
    }
    switch (opcode) {
      case 0: {
        ByteCursor extended = program_.part(program_.leb128());
        const uint64_t kind = extended.byte();
        if (kind == DW_LNE_set_address) row.address = extended.fixed(8);
        if (kind == DW_LNE_end_sequence) row.file = Row::kEndOfSequence;
        return kind == DW_LNE_end_sequence;
      }
      case DW_LNS_copy:
        return true;
      case DW_LNS_advance_pc:
        row.address += program_.leb128() * instruction_size_;
        break;
      case DW_LNS_advance_line:
        row.line += static_cast<uint32_t>(program_.leb128(true));
        break;
      case DW_LNS_set_file:
        row.file = static_cast<uint32_t>(program_.leb128());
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
        for (uint64_t left = counts.byte(); left > 0; --left) program_.leb128();
    }
    return false;
  }

  const LineSections& sections_;
  ByteCursor header_;  // from its directories on
  ByteCursor program_;
  uint64_t version_;
  uint64_t offset_size_;
  uint64_t instruction_size_;
  uint32_t line_base_;
  uint32_t line_range_;
  uint32_t opcode_base_;
  std::string_view operand_counts_;
};

}  // namespace

LineSections LineSections::beside(const Dwarf_Die& unit) {
  const char* identity = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(unit.cu)), nullptr);
  const bool is_big_endian = identity != nullptr && identity[EI_DATA] == ELFDATA2MSB;
  return {ByteCursor(section_beside(unit, "debug_line"), is_big_endian),
          section_beside(unit, "debug_line_str"), section_beside(unit, "debug_str")};
}

LineTable::LineTable(const LineSections& sections, uint64_t offset, std::string_view unit_directory,
                     const std::vector<ObjectFile::Section>& code)
    : unit_directory_(unit_directory) {
  LineProgram program(sections, offset);
  files_ = program.read_files(unit_directory);
  for (std::vector<Row> rows; program.read_sequence(rows);) {
    const uint64_t start = rows.front().address;
    const uint64_t end = rows.back().address;
    if (std::ranges::any_of(code, [&](const auto& section) { return section.holds(start); })) {
      rows_.insert(rows_.end(), rows.begin(), rows.end());
      continue;
    }
    for (const ObjectFile::Section& section : code)
      overlays_code_ = overlays_code_ || (start < section.start && section.start < end);
  }
  // Where one sequence ends, the next may start.
  const auto order = [](const Row& row) {
    return std::pair(row.address, row.file != Row::kEndOfSequence);
  };
  if (!std::ranges::is_sorted(rows_, {}, order)) std::ranges::stable_sort(rows_, {}, order);
  rows_.shrink_to_fit();
}

SourcePlace LineTable::place_of(uint64_t address) {
  const auto next = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  if (next == rows_.begin() || std::prev(next)->file == Row::kEndOfSequence) return {};
  return {path_of(std::prev(next)->file), std::prev(next)->line};
}

std::string_view LineTable::path_of(uint64_t file) {
  if (file >= files_.size() || files_[file].name.empty()) return {};
  File& own = files_[file];
  if (!own.path.empty()) return own.path;
  const auto within = [](std::string_view directory, const std::string& path) {
    return directory.empty() || path.starts_with('/') ? path : std::string(directory) + "/" + path;
  };
  const std::string path = within(own.directory, std::string(own.name));
  // The unit's own directory may be relative too.
  const bool is_whole = path.starts_with(std::string(unit_directory_) + "/");
  return own.path = normal_path(is_whole ? path : within(unit_directory_, path));
}

}  // namespace pskit::psprocess
