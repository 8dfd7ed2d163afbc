#include "libpsmeasure/plan/cache_geometry.hpp"

#include <algorithm>
#include <bit>

#include "common/error.hpp"
#include "common/text.hpp"
#include "libpsreport/text/facts.hpp"

namespace pskit {
namespace {

constexpr uint64_t kBytesInK = 1024;
constexpr uint64_t kLargestCache = uint64_t{4} << 30U;
constexpr uint64_t kMostWays = 1024;
constexpr uint64_t kShortestLine = 32;
constexpr size_t kMostLevels = 3;
constexpr CacheShape kUsualFirstLevel{32 * kBytesInK, 8};
constexpr CacheShape kUsualLaterLevel{1024 * kBytesInK, 16};

std::string shape_text(const CacheShape& shape) {
  return cache_shape_text(shape.bytes, shape.ways);
}

CacheShape parse_shape(const std::string& text, uint64_t line_bytes) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const size_t colon = std::min(text.find(':'), text.size());
  const std::string unit = to_upper(trim(text.substr(digits, colon - digits)));
  const std::vector<std::string> units = {"", "B", "K", "KB", "M", "MB", "G", "GB"};
  const auto known = std::ranges::find(units, unit);
  const auto size = parse_integer<uint32_t>(text.substr(0, digits));
  const auto ways = parse_integer<uint64_t>(trim(text.substr(std::min(colon + 1, text.size()))));
  if (!size || !ways || known == units.end()) {
    fail("'{}' is not SIZE:WAYS; write the data caches from level 1 up, as in 32K:8,256K:8,16M:16",
         text);
  }
  const CacheShape shape{uint64_t{*size} << ((known - units.begin()) / 2 * 10), *ways};
  if (shape.ways == 0 || shape.ways > kMostWays || shape.bytes == 0 || shape.bytes > kLargestCache)
    fail("'{}' cannot be simulated; give 1 to {} ways, and a size of up to 4G", text, kMostWays);
  if (shape.bytes % (line_bytes * shape.ways) != 0) {
    fail("'{}' has no whole number of sets; make the size a multiple of {} bytes, {} for each way",
         text, line_bytes * shape.ways, line_bytes);
  }
  return shape;
}

CacheShape real_shape(const Cache* cache, const std::string& name, const CacheShape& usual,
                      CacheGeometry& geometry) {
  const CacheShape real{cache != nullptr ? cache->size_kb * kBytesInK : 0,
                        cache != nullptr ? cache->ways : 0};
  if (real.ways > 0 && real.ways <= kMostWays && geometry.sets_of(real) > 0)
    return {geometry.sets_of(real) * real.ways * geometry.line_bytes, real.ways};
  const CacheShape assumed{std::max(real.bytes / usual.bytes, uint64_t{1}) * usual.bytes,
                           usual.ways};
  geometry.adjustments.push_back(
      fmt::format("This machine does not fully describe its {} cache, so {} is assumed; --caches "
                  "chooses the shapes.",
                  name, shape_text(assumed)));
  return assumed;
}

}  // namespace

CacheGeometry parse_caches(std::string_view text) {
  CacheGeometry geometry;
  for (const std::string& level : split(text, ',')) {
    geometry.data.push_back(parse_shape(std::string(trim(level)), geometry.line_bytes));
  }
  if (geometry.data.empty() || geometry.data.size() > kMostLevels)
    fail("give one to three levels, as in 32K:8,256K:8,16M:16");
  if (!std::ranges::is_sorted(geometry.data, {}, &CacheShape::bytes))
    fail("a cache is smaller than the one before it; list them from level 1 up");
  return geometry;
}

CacheGeometry caches_of(const Machine& machine, unsigned last_level) {
  CacheGeometry geometry;
  const Cache* first = machine.data_cache(1);
  if (first != nullptr && first->line_bytes >= kShortestLine &&
      std::has_single_bit(first->line_bytes)) {
    geometry.line_bytes = first->line_bytes;
  }
  const auto instruction = std::ranges::find(machine.caches, "instruction", &Cache::type);
  geometry.instruction = real_shape(instruction != machine.caches.end() ? &*instruction : nullptr,
                                    "level 1 instruction", kUsualFirstLevel, geometry);
  for (unsigned level = 1; level <= last_level; ++level) {
    if (level > 2 && machine.data_cache(level) == nullptr) break;
    geometry.data.push_back(real_shape(machine.data_cache(level), fmt::format("level {}", level),
                                       level == 1 ? kUsualFirstLevel : kUsualLaterLevel, geometry));
  }
  return geometry;
}

CacheGeometry with_power_of_two_sets(CacheGeometry geometry) {
  const auto fit = [&](CacheShape& shape) {
    const uint64_t sets = std::bit_floor(geometry.sets_of(shape));
    const uint64_t ways = (shape.bytes / geometry.line_bytes + sets / 2) / sets;
    const CacheShape fitted{sets * ways * geometry.line_bytes, ways};
    if (fitted == shape) return;
    geometry.adjustments.push_back(
        fmt::format("Callgrind needs a power of two of sets, so the cache {} is simulated as {}.",
                    shape_text(shape), shape_text(fitted)));
    shape = fitted;
  };
  fit(geometry.instruction);
  std::ranges::for_each(geometry.data, fit);
  return geometry;
}

std::string describe(const CacheGeometry& geometry) {
  std::vector<std::string> levels(geometry.data.size());
  std::ranges::transform(geometry.data, levels.begin(), shape_text);
  std::string text = join(levels, ",");
  const CacheGeometry usual;
  if (geometry.instruction != usual.instruction)
    text += " and " + shape_text(geometry.instruction) + " for instructions";
  if (geometry.line_bytes != usual.line_bytes)
    text += fmt::format(" in lines of {} bytes", geometry.line_bytes);
  return text;
}

}  // namespace pskit
