#include "libpsmeasure/record/processes/address_space.hpp"

namespace pskit {

void AddressSpace::map(uint64_t start, uint64_t length, CodeLocation first_byte) {
  const uint64_t end = start + length;
  if (end <= start) return;
  split_at(start);
  split_at(end);
  ranges_.erase(ranges_.lower_bound(start), ranges_.lower_bound(end));
  ranges_.emplace(start, Range{end, first_byte});
}

std::optional<CodeLocation> AddressSpace::locate(uint64_t address) const {
  auto next = ranges_.upper_bound(address);
  if (next == ranges_.begin()) return std::nullopt;
  const auto& [start, range] = *--next;
  if (address >= range.end) return std::nullopt;
  return CodeLocation{range.first_byte.module, range.first_byte.offset + (address - start)};
}

std::vector<std::pair<uint64_t, CodeLocation>> AddressSpace::mappings_around(
    uint64_t address) const {
  std::vector<std::pair<uint64_t, CodeLocation>> around;
  const auto next = ranges_.upper_bound(address);
  if (next != ranges_.begin())
    around.emplace_back(std::prev(next)->first, std::prev(next)->second.first_byte);
  if (next != ranges_.end()) around.emplace_back(next->first, next->second.first_byte);
  return around;
}

void AddressSpace::replace_module(uint32_t from, uint32_t to) {
  for (auto& [start, range] : ranges_) {
    if (range.first_byte.module == from) range.first_byte.module = to;
  }
}

void AddressSpace::split_at(uint64_t address) {
  const auto location = locate(address);
  if (!location || ranges_.contains(address)) return;
  Range& lower = std::prev(ranges_.upper_bound(address))->second;
  ranges_.emplace(address, Range{lower.end, *location});
  lower.end = address;
}

}  // namespace pskit
