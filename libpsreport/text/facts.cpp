#include "libpsreport/text/facts.hpp"

#include <fmt/format.h>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit {

Facts machine_facts(const Machine& machine) {
  if (machine.cpu_count == 0) return {};
  Facts facts = {
      {"CPU", fmt::format("{} x {} ({})", machine.cpu_count, machine.brand, machine.cpuid)},
      {"Clock", machine.mhz ? fmt::format("{:.0f} MHz", *machine.mhz) : "unknown"},
      {"Memory", fmt::format("{:.0f} MB, in pages of {} KB", machine.memory_mb, machine.page_kb)}};
  for (const Cache& cache : machine.caches) {
    facts.push_back({fmt::format("L{} {}", cache.level, cache.type),
                     fmt::format("{}, {}-way, {}-byte lines", size_text(cache.size_kb * 1024),
                                 cache.ways, cache.line_bytes)});
  }
  return facts;
}

std::string facts_text(const std::string& title, const Facts& facts) {
  std::string text;
  for (const auto& [label, value] : facts) {
    if (!value.empty()) text += fmt::format("{:<15}: {}\n", printable(label), printable(value));
  }
  return text.empty() ? text : heading(title) + text;
}

std::string cache_shape_text(uint64_t bytes, uint64_t ways) {
  uint64_t size = bytes;
  std::string unit;
  for (const char* larger : {"K", "M"}) {
    if (size % 1024 != 0) break;
    size /= 1024;
    unit = larger;
  }
  return fmt::format("{}{}:{}", size, unit, ways);
}

}  // namespace pskit
