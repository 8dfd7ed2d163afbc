#include "libpsmeasure/record/sources/simulated/cache_geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "common/text.hpp"

namespace pskit {
namespace {

constexpr CacheShape kUsualFirstLevel{uint64_t{32} * 1024, 8, 64};
constexpr CacheShape kUsualLastLevel{uint64_t{1024} * 1024, 16, 64};

CacheShape shape_of(const Cache* cache, const std::string& name, const CacheShape& usual,
                    std::vector<std::string>& adjustments) {
  const bool is_known = cache != nullptr && cache->ways > 0 && cache->line_bytes >= 32 &&
                        std::has_single_bit(cache->line_bytes) &&
                        cache->size_kb * 1024 >= cache->ways * cache->line_bytes;
  if (!is_known) {
    adjustments.push_back(fmt::format("This machine does not describe its {} cache; {} is assumed.",
                                      name, describe(usual)));
    return usual;
  }
  const CacheShape real{cache->size_kb * 1024, cache->ways, cache->line_bytes};
  // Fewer sets with more ways keep the size, which matters most.
  const uint64_t lines = real.bytes / real.line_bytes;
  const uint64_t sets = std::bit_floor(lines / real.ways);
  const uint64_t ways = (lines + sets / 2) / sets;
  const CacheShape shape{sets * ways * real.line_bytes, ways, real.line_bytes};
  if (shape != real) {
    adjustments.push_back(fmt::format(
        "Valgrind needs a power of two of sets, so the {} cache ({}) is simulated as {}.", name,
        describe(real), describe(shape)));
  }
  return shape;
}

}  // namespace

CacheGeometry cache_geometry(const Machine& machine, unsigned last_level) {
  const auto instruction = std::ranges::find(machine.caches, "instruction", &Cache::type);
  CacheGeometry geometry;
  geometry.instruction = shape_of(instruction != machine.caches.end() ? &*instruction : nullptr,
                                  "level 1 instruction", kUsualFirstLevel, geometry.adjustments);
  geometry.data =
      shape_of(machine.data_cache(1), "level 1 data", kUsualFirstLevel, geometry.adjustments);
  geometry.last_level =
      shape_of(machine.data_cache(last_level), fmt::format("level {}", last_level), kUsualLastLevel,
               geometry.adjustments);
  return geometry;
}

}  // namespace pskit
