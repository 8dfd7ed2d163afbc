#include "common/unwind_index.hpp"

#include <algorithm>
#include <cstring>

namespace pskit {

std::vector<uint64_t> function_starts(std::string_view index, uint64_t address) {
  // The one layout that linkers write: version 1, a 4-byte pointer and count, then pairs of 4-byte
  // offsets from the section.
  constexpr std::string_view kHeader = "\x01\x1b\x03\x3b";
  std::vector<uint64_t> starts;
  for (size_t at = 12; index.starts_with(kHeader) && at + 8 <= index.size(); at += 8) {
    int32_t offset = 0;
    std::memcpy(&offset, index.data() + at, sizeof offset);
    starts.push_back(address + static_cast<uint64_t>(offset));
  }
  std::ranges::sort(starts);
  return starts;
}

}  // namespace pskit
