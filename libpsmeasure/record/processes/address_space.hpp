#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace pskit {

// Where code is, whichever process ran it and wherever it was loaded.
struct CodeLocation {
  uint32_t module = 0;  // in a ModuleTable
  uint64_t offset = 0;
  auto operator<=>(const CodeLocation&) const = default;
};

// The code mappings of one process. A new mapping replaces whatever it overlaps.
class AddressSpace {
 public:
  void map(uint64_t start, uint64_t length, CodeLocation first_byte);
  std::optional<CodeLocation> locate(uint64_t address) const;
  // The starts of the last mapping that begins at or below the address, and of the next.
  std::vector<std::pair<uint64_t, CodeLocation>> mappings_around(uint64_t address) const;
  void replace_module(uint32_t from, uint32_t to);

 private:
  struct Range {
    uint64_t end;
    CodeLocation first_byte;
  };

  void split_at(uint64_t address);

  std::map<uint64_t, Range> ranges_;
};

}  // namespace pskit
