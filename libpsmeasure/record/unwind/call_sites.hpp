#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {

// Finds the functions of an x86-64 binary that can have only one caller. A frame of such a function
// needs no copy of its return address.
//
// It does not disassemble. It takes any bytes that could name a function's first instruction for a
// reference to it: a relative call, jump or address at any offset of the code, or an address in the
// data, the relocations or the exported symbols. So it finds too many references, and then gives no
// answer. A function has one caller if its only reference is a direct call.
class CallSites {
 public:
  explicit CallSites(const ElfFile& file);

  // For the function around a link address that .eh_frame covers: the file offset of the last byte
  // of the only call to it.
  std::optional<uint64_t> only_call_to(uint64_t address) const;
  // Whether nothing refers to that function but the program's entry point.
  bool is_main(uint64_t address) const;

 private:
  struct References {
    uint64_t count = 0;
    uint64_t address = 0;  // of the latest
    std::optional<uint64_t> call_offset;
  };

  void scan_code(const ElfFile::LoadedSegment& segment);
  template <typename Word>
  void scan_addresses(const ElfFile::LoadedSegment& segment, size_t step);
  void add(uint64_t target, uint64_t address, std::optional<uint64_t> call_offset);
  std::optional<size_t> function_at(uint64_t address) const;
  const References* only_reference_to(uint64_t address) const;

  uint64_t entry_point_ = 0;
  uint64_t text_address_ = 0;
  std::vector<bool> is_start_;  // for each byte of .text
  std::vector<uint64_t> starts_;
  std::vector<References> references_;  // to each start
};

}  // namespace pskit
