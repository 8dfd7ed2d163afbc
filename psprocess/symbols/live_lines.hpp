// The linker leaves the line rows of a function that it dropped at address 0. In a position-
// independent file, those of a large one reach into live code, and libdw sorts both into one table
// that no longer tells them apart. For such a unit we run the line program ourselves.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <vector>

#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {

// Whether the rows of a dropped function come near the start of the file's code, or beyond.
bool may_overlay_code(Dwarf_Die& unit, const ObjectFile& file);

// A unit's rows, without the sequences that start outside the file's code.
class LiveLines {
 public:
  struct Row {
    uint64_t address = 0;
    uint64_t file = 1;  // an index into libdw's table of files
    uint64_t line = 1;
    bool ends_sequence = false;
  };

  LiveLines(Dwarf_Die& unit, const ObjectFile& file);

  // Null where no sequence holds the address.
  const Row* row_at(uint64_t address) const;

 private:
  std::vector<Row> rows_;  // by address
};

}  // namespace pskit::psprocess
