// What a simulator tells the planner about itself. share/xml/data/events.xml gives each event as a
// sum of its counters.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/system/refusals.hpp"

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

// "32 KB, 8-way"
std::string describe(const CacheShape& shape);

struct Simulator {
  std::string name;                  // in messages
  std::string tool;                  // which defines its counters
  std::optional<Obstacle> obstacle;  // why it cannot run on this machine
  // It models level 1 and one more. These are its caches, by the level that the last stands for.
  std::map<unsigned, CacheGeometry> caches;
  // How the names start of the counters that rest on its model of the caches, and of branches.
  std::vector<std::string> cache_miss_counters;
  std::vector<std::string> misprediction_counters;
};

}  // namespace pskit
