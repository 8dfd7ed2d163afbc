// The shapes of the caches to simulate.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "libpsreport/model/execution.hpp"

namespace pskit {

struct CacheShape {
  uint64_t bytes = 0;
  uint64_t ways = 0;
  bool operator==(const CacheShape&) const = default;
};

struct CacheGeometry {
  uint64_t line_bytes = 64;
  CacheShape instruction{32768, 8};
  std::vector<CacheShape> data{};          // from level 1 up
  std::vector<std::string> adjustments{};  // a sentence for each shape that is not the real one

  uint64_t sets_of(const CacheShape& shape) const { return shape.bytes / line_bytes / shape.ways; }
};

// From "32K:8,256K:8,16M:16". Nothing in it depends on the machine. Throws on any other text.
CacheGeometry parse_caches(std::string_view text);
// Up to that level, or as far as the machine has caches. Every CPU is taken to have a level 2.
CacheGeometry caches_of(const Machine& machine, unsigned last_level);
// Each keeps its size, as nearly as it can.
CacheGeometry with_power_of_two_sets(CacheGeometry geometry);

// As parse_caches() reads it, and then whatever that would assume wrongly.
std::string describe(const CacheGeometry& geometry);

}  // namespace pskit
