// A unit's line table. libdw's own will not do, for two reasons. The linker leaves the rows of a
// function that it dropped at address 0; in a position-independent file those of a large one reach
// into live code, and libdw sorts both into one table that no longer tells them apart. And it takes
// several times the time and memory, for columns and flags that nothing here reads.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <string>
#include <vector>

#include "psprocess/symbols/dwarf_bytes.hpp"
#include "psprocess/symbols/line_reader.hpp"

namespace pskit::psprocess {

struct LineSections {
  static LineSections beside(const Dwarf_Die& unit);

  ByteCursor tables;
  std::string_view line_strings;
  std::string_view strings;
};

class LineTable {
 public:
  struct Row {
    static constexpr uint32_t kEndOfSequence = UINT32_MAX;

    uint64_t address = 0;
    uint32_t file = 1;  // or kEndOfSequence
    uint32_t line = 1;
  };
  struct File {
    std::string_view directory;
    std::string_view name;
    std::string path{};  // once it has been asked for
  };

  // It keeps the sequences that start in `code`.
  LineTable(const LineSections& sections, uint64_t offset, std::string_view unit_directory,
            const std::vector<ObjectFile::Section>& code);

  SourcePlace place_of(uint64_t address);
  // Empty where it has no such file.
  std::string_view path_of(uint64_t file);
  // Whether the rows of a dropped function reach the code.
  bool overlays_code() const { return overlays_code_; }

 private:
  std::string_view unit_directory_;
  std::vector<File> files_;
  std::vector<Row> rows_;  // by address
  bool overlays_code_ = false;
};

}  // namespace pskit::psprocess
