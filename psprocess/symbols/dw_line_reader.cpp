#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "common/error.hpp"
#include "common/files.hpp"
#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/inline_tree.hpp"
#include "psprocess/symbols/line_reader.hpp"
#include "psprocess/symbols/live_lines.hpp"

namespace pskit::psprocess {
namespace {

std::string_view linkage_name(Dwarf_Die& function) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute{};
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&function, name, &attribute)))
      return text;
  }
  return {};
}

// It keeps no descriptor: a program can have more libraries than psprocess may have of those.
Dwarf* read_dwarf(const std::string& path) {
  const UniqueFd fd = open_regular_file(path);
  Dwarf* dwarf = dwarf_begin(fd.get(), DWARF_C_READ);
  if (dwarf != nullptr) elf_cntl(dwarf_getelf(dwarf), ELF_C_FDDONE);
  return dwarf;
}

class DwLineReader : public LineReader {
 public:
  explicit DwLineReader(const ObjectFile& file)
      : file_(file), dwarf_(read_dwarf(file.path()), dwarf_end) {
    // clang writes no .debug_aranges, so the units' own ranges are indexed.
    Dwarf_Die unit{};
    for (Dwarf_CU* next = nullptr; dwarf_ && dwarf_get_units(dwarf_.get(), next, &next, nullptr,
                                                             nullptr, &unit, nullptr) == 0;) {
      for_each_range(unit, [&](uint64_t start, uint64_t end) {
        // The linker leaves the functions that it dropped at address 0.
        if (file.code_section_at(start) != nullptr) ranges_.push_back({start, end, unit});
      });
    }
    // Several units may claim one copy of a template; the linker kept the first.
    std::ranges::stable_sort(ranges_, {}, &Range::start);
    keep_first_at_each_start(ranges_);
  }

  SourcePlace place_of(uint64_t address) override {
    Dwarf_Die* unit = unit_at(address);
    if (unit == nullptr) return {};
    if (const LiveLines* live = live_lines_of(*unit)) {
      const LiveLines::Row* own = live->row_at(address);
      Dwarf_Files* files = nullptr;
      if (own == nullptr || dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
      return {full_path(*unit, dwarf_filesrc(files, own->file, nullptr, nullptr)), own->line};
    }
    Dwarf_Line* row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
    return {full_path(*unit, dwarf_linesrc(row, nullptr, nullptr)), static_cast<uint32_t>(line)};
  }

  bool may_be_overlaid(uint64_t address) override {
    Dwarf_Die* unit = unit_at(address);
    return unit != nullptr && live_lines_of(*unit) != nullptr;
  }

  std::vector<InlinedCall> inlined_at(uint64_t address) override {
    std::vector<InlinedCall> calls;
    Dwarf_Die* unit = unit_at(address);
    if (unit == nullptr) return calls;
    for (Dwarf_Die& call : inlines_of(*unit).calls_at(address)) {
      calls.push_back({linkage_name(call), call_site(*unit, call)});
    }
    return calls;
  }

 private:
  struct Range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die unit;
  };

  Dwarf_Die* unit_at(uint64_t address) {
    const auto next = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    if (next == ranges_.begin() || address >= std::prev(next)->end) return nullptr;
    return &std::prev(next)->unit;
  }

  // Null where libdw's own table will do.
  const LiveLines* live_lines_of(Dwarf_Die& unit) {
    const auto [entry, is_new] = live_lines_.try_emplace(unit.cu);
    if (is_new && may_overlay_code(unit, file_)) entry->second.emplace(unit, file_);
    return entry->second ? &*entry->second : nullptr;
  }

  const InlineTree& inlines_of(Dwarf_Die& unit) {
    if (const auto known = inlines_.find(unit.cu); known != inlines_.end()) return known->second;
    // With split DWARF, the unit here is a skeleton of one in a .dwo file.
    uint8_t type = 0;
    Dwarf_Die split{};
    dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    return inlines_
        .try_emplace(unit.cu, type == DW_UT_skeleton && split.cu != nullptr ? split : unit)
        .first->second;
  }

  SourcePlace call_site(Dwarf_Die& unit, Dwarf_Die& call) {
    Dwarf_Attribute attribute{};
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files* files = nullptr;
    if (dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
      return {};
    }
    dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line);
    return {full_path(unit, dwarf_filesrc(files, file, nullptr, nullptr)), line};
  }

  std::string_view full_path(Dwarf_Die& unit, const char* name) {
    if (name == nullptr) return {};
    const auto [entry, is_new] = paths_.try_emplace(name, name);
    std::string& path = entry->second;
    if (!is_new) return path;
    Dwarf_Attribute attribute{};
    const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    // libdw has put the directory in front of some names already.
    if (directory != nullptr && !path.starts_with('/') &&
        !path.starts_with(std::string(directory) + "/")) {
      path = fmt::format("{}/{}", directory, name);
    }
    return path = normal_path(path);
  }

  const ObjectFile& file_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Range> ranges_;
  std::unordered_map<Dwarf_CU*, std::optional<LiveLines>> live_lines_;
  std::unordered_map<Dwarf_CU*, InlineTree> inlines_;
  std::unordered_map<const char*, std::string> paths_;  // by libdw's own string
};

}  // namespace

std::unique_ptr<LineReader> make_dw_line_reader(const ObjectFile& file) {
  return std::make_unique<DwLineReader>(file);
}

std::string libdw_version() { return dwfl_version(nullptr); }

}  // namespace pskit::psprocess
