// This CPU's caches, in the shapes that Valgrind can simulate.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

struct CacheShape {
  uint64_t bytes = 0;
  uint64_t ways = 0;
  uint64_t line_bytes = 0;
  bool operator==(const CacheShape&) const = default;
};

struct CacheGeometry {
  CacheShape instruction;
  CacheShape data;
  CacheShape last_level;
  std::vector<std::string> adjustments;  // a sentence for each shape that is not the real one
};

// Valgrind models two levels, so its last one takes the shape of `last_level`.
CacheGeometry cache_geometry(const Machine& machine, unsigned last_level);

// "32 KB, 8-way"
std::string describe(const CacheShape& shape);

}  // namespace pskit
