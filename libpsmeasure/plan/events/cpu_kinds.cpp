#include "libpsmeasure/plan/events/cpu_kinds.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace pskit {
namespace {

struct Generation {
  std::string_view line;
  std::string_view name;
  std::string_view pfm_names;
  unsigned family;          // on Arm, the implementer
  std::string_view models;  // in hexadecimal, or ranges of them; on Arm, the parts
};

// Oldest first within a line. Of a hybrid Intel CPU, raw codes count on the large cores.
constexpr auto kGenerations = std::to_array<Generation>({
    {"intel", "haswell", "hsw hsw_ep", 6, "3c 3f 45 46"},
    {"intel", "broadwell", "bdw bdw_ep", 6, "3d 47 4f 56"},
    {"intel", "skylake", "skl skx clx", 6, "4e 55 5e 8e 9e a5 a6"},
    {"intel", "icelake", "icl icx", 6, "6a 6c 7d 7e 8c 8d a7"},
    {"intel", "sapphirerapids", "spr emr gnr adl_glc", 6, "8f cf ad ae 97 9a b7 ba bf aa ac b5"},
    {"amd-zen", "zen1", "amd64_fam17h amd64_fam17h_zen1", 23, "0-2f"},
    {"amd-zen", "zen2", "amd64_fam17h_zen2", 23, "30-ff"},
    {"amd-zen", "zen3", "amd64_fam19h_zen3", 25, "0-f 20-2f 40-5f"},
    {"amd-zen", "zen4", "amd64_fam19h_zen4", 25, "10-1f 30-3f 60-ff"},
    {"amd-zen", "zen5", "amd64_fam1ah_zen5 amd64_fam1ah_zen6", 26, "0-ff"},
    {"arm", "neoverse-n1", "arm_n1", 0x41, "d0c"},
    {"arm", "neoverse-v1", "arm_v1", 0x41, "d40"},
    {"arm", "neoverse-n2", "arm_n2 arm_v2 arm_n3 arm_v3", 0x41, "d49 d4f d8e d84"},
});

constexpr unsigned kAppleImplementer = 0x61;

// Of "family: 6, model: 85, stepping: 4" or "implementer: 0x41, part: 0xd0c, variant: 0x3".
unsigned cpuid_field(const Machine& machine, size_t index) {
  const std::vector<std::string> fields = split(machine.cpuid, ',');
  const std::vector<std::string> field = words(index < fields.size() ? fields[index] : "");
  if (field.size() != 2) return 0;
  const bool is_hex = field[1].starts_with("0x");
  return parse_integer<unsigned>(field[1].substr(is_hex ? 2 : 0), is_hex ? 16 : 10).value_or(0);
}

bool has_model(const Generation& generation, unsigned model) {
  return std::ranges::any_of(words(generation.models), [&](const std::string& range) {
    const std::vector<std::string> ends = split(range, '-');
    return parse_integer<unsigned>(ends.front(), 16) <= model &&
           parse_integer<unsigned>(ends.back(), 16) >= model;
  });
}

std::string line_of(const Machine& machine) {
  if (machine.vendor == "Intel") return "intel";
  if (machine.vendor == "AMD") return "amd-zen";
  // Apple's cores number their events in a way of their own.
  const bool is_arm = machine.vendor.starts_with("ARM");
  return is_arm && cpuid_field(machine, 0) != kAppleImplementer ? "arm" : "";
}

}  // namespace

std::vector<std::string> cpu_kinds(const std::string& pfm_pmu_name, const Machine& machine) {
  const std::string line = line_of(machine);
  const auto* own = std::ranges::find_if(kGenerations, [&](const Generation& generation) {
    return std::ranges::count(words(generation.pfm_names), pfm_pmu_name) > 0;
  });
  if (own == kGenerations.end()) {
    own = std::ranges::find_if(kGenerations, [&](const Generation& generation) {
      return generation.line == line && generation.family == cpuid_field(machine, 0) &&
             has_model(generation, cpuid_field(machine, 1));
    });
  }
  if (own == kGenerations.end())
    return line == "intel" || line == "arm" ? std::vector{line} : std::vector<std::string>();
  std::vector<std::string> kinds = {std::string(own->line), std::string(own->name)};
  for (const auto* earlier = kGenerations.begin(); earlier <= own; ++earlier) {
    if (earlier->line == own->line) kinds.push_back(std::string(earlier->name) + "+");
  }
  return kinds;
}

}  // namespace pskit
