#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/files.hpp"
#include "psprocess/symbols/enclosing_function.hpp"
#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/inline_tree.hpp"
#include "psprocess/symbols/line_reader.hpp"
#include "psprocess/symbols/line_table.hpp"
#include "psprocess/symbols/packaged_unit.hpp"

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

// A unit's functions, wherever they are described.
struct FullUnit {
  Dwarf_Die root;
  RangeReader read_ranges = for_each_range;
  std::unique_ptr<PackagedUnit> packaged{};
  std::optional<InlineTree> inlines{};
};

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
    return unit != nullptr ? lines_of(*unit).place_of(address) : SourcePlace{};
  }

  // One unit's table is in memory at a time, wherever the linker has put the pieces of its code.
  std::vector<SourcePlace> places_of(std::span<const uint64_t> addresses) override {
    struct Run {
      Dwarf_Die* unit;
      size_t first;
      size_t end;
    };
    std::unordered_map<Dwarf_CU*, std::vector<Run>> runs;
    Run* last = nullptr;
    for (size_t i = 0; i < addresses.size(); ++i) {
      Dwarf_Die* unit = unit_at(addresses[i]);
      if (unit == nullptr) continue;
      if (last == nullptr || last->unit != unit || last->end != i)
        last = &runs[unit->cu].emplace_back(Run{unit, i, i});
      ++last->end;
    }
    std::vector<SourcePlace> places(addresses.size());
    for (const auto& [cu, own] : runs) {
      LineTable table = read_lines(*own.front().unit);
      std::string_view path;
      for (const Run& run : own) {
        for (size_t i = run.first; i < run.end; ++i) {
          const SourcePlace place = table.place_of(addresses[i]);
          if (place.file != path) path = *paths_.emplace(place.file).first;
          places[i] = {path, place.line};
        }
      }
    }
    return places;
  }

  bool may_be_overlaid(uint64_t address) override {
    Dwarf_Die* unit = unit_at(address);
    return unit != nullptr && lines_of(*unit).overlays_code();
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

  std::string_view enclosing_function_at(uint64_t address) override {
    Dwarf_Die* unit = unit_at(address);
    if (unit == nullptr) return {};
    const FullUnit& full = full_unit_of(*unit);
    auto function = enclosing_function(full.root, address, full.read_ranges);
    return function ? linkage_name(*function) : std::string_view();
  }

  bool has_missed_split_units() const override { return has_missed_split_units_; }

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

  LineTable& lines_of(Dwarf_Die& unit) {
    if (const auto known = lines_.find(unit.cu); known != lines_.end()) return known->second;
    return lines_.emplace(unit.cu, read_lines(unit)).first->second;
  }

  LineTable read_lines(Dwarf_Die& unit) {
    if (!line_sections_) line_sections_ = LineSections::beside(unit);
    Dwarf_Attribute attribute{};
    Dwarf_Word offset = UINT64_MAX;  // past the end, where the table is empty
    dwarf_formudata(dwarf_attr(&unit, DW_AT_stmt_list, &attribute), &offset);
    const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return {*line_sections_, offset, directory != nullptr ? directory : "", file_.code_sections()};
  }

  // With split DWARF, the unit here is a skeleton of one in a .dwo or a .dwp file.
  FullUnit& full_unit_of(Dwarf_Die& unit) {
    const auto [entry, is_new] = full_units_.try_emplace(unit.cu, FullUnit{unit});
    FullUnit& full = entry->second;
    if (!is_new) return full;
    uint8_t type = 0;
    Dwarf_Die split{};
    dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    if (type != DW_UT_skeleton) return full;
    if (split.cu != nullptr) {
      full.root = split;
      return full;
    }
    // Beside a separate debug file, it has the program's name.
    const std::string& path = file_.path();
    full.packaged = PackagedUnit::open(path + ".dwp", unit);
    if (!full.packaged && path.ends_with(".debug"))
      full.packaged = PackagedUnit::open(path.substr(0, path.rfind('.')) + ".dwp", unit);
    if (full.packaged) {
      full.root = full.packaged->root();
      full.read_ranges = std::bind_front(&PackagedUnit::for_each_range, full.packaged.get());
    }
    has_missed_split_units_ = has_missed_split_units_ || !full.packaged;
    return full;
  }

  const InlineTree& inlines_of(Dwarf_Die& unit) {
    FullUnit& full = full_unit_of(unit);
    if (!full.inlines) full.inlines.emplace(full.root, full.read_ranges);
    return *full.inlines;
  }

  SourcePlace call_site(Dwarf_Die& unit, Dwarf_Die& call) {
    Dwarf_Attribute attribute{};
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    if (dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) != 0) return {};
    dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line);
    return {lines_of(unit).path_of(file), line};
  }

  const ObjectFile& file_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Range> ranges_;
  std::optional<LineSections> line_sections_;
  std::unordered_map<Dwarf_CU*, LineTable> lines_;
  std::unordered_set<std::string> paths_;  // of the tables that were not kept
  std::unordered_map<Dwarf_CU*, FullUnit> full_units_;
  bool has_missed_split_units_ = false;
};

}  // namespace

std::unique_ptr<LineReader> make_dw_line_reader(const ObjectFile& file) {
  return std::make_unique<DwLineReader>(file);
}

std::string libdw_version() { return dwfl_version(nullptr); }

}  // namespace pskit::psprocess
