#include <dwarf.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "common/error.hpp"
#include "common/files.hpp"
#include "psprocess/symbols/line_reader.hpp"

namespace pskit::psprocess {
namespace {

class DwLineReader : public LineReader {
 public:
  explicit DwLineReader(const ObjectFile& file)
      : fd_(open_regular_file(file.path())),
        dwarf_(dwarf_begin(fd_.get(), DWARF_C_READ), dwarf_end) {
    // clang writes no .debug_aranges, so the units' own ranges are indexed.
    Dwarf_Die unit{};
    for (Dwarf_CU* next = nullptr; dwarf_ && dwarf_get_units(dwarf_.get(), next, &next, nullptr,
                                                             nullptr, &unit, nullptr) == 0;) {
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;) {
        // The linker leaves the functions that it dropped at address 0.
        if (start < end && file.code_section_at(start) != nullptr) {
          ranges_.push_back({start, end, unit});
        }
      }
    }
    // Several units may claim one copy of a template; the linker kept the first.
    std::ranges::stable_sort(ranges_, {}, &Range::start);
    ranges_.erase(std::ranges::unique(ranges_, {}, &Range::start).begin(), ranges_.end());
  }

  SourcePlace place_of(uint64_t address) override {
    Dwarf_Die* unit = unit_at(address);
    Dwarf_Line* row = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr;
    int line = 0;
    if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
    return {full_path(*unit, dwarf_linesrc(row, nullptr, nullptr)), static_cast<uint32_t>(line)};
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

  UniqueFd fd_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Range> ranges_;
  std::unordered_map<const char*, std::string> paths_;  // by libdw's own string
};

}  // namespace

std::unique_ptr<LineReader> make_dw_line_reader(const ObjectFile& file) {
  return std::make_unique<DwLineReader>(file);
}

std::string libdw_version() { return dwfl_version(nullptr); }

}  // namespace pskit::psprocess
