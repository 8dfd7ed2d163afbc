#include "libpsmeasure/plan/events/perf_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace pskit {
namespace {

struct Named {
  std::string_view name;
  std::string_view short_name;
  uint32_t type;
  uint64_t config;
  std::string_view description;
  std::optional<Usage> usage{};
};

constexpr uint32_t kSoftware = PERF_TYPE_SOFTWARE;
constexpr uint32_t kHardware = PERF_TYPE_HARDWARE;

// clang-format off
constexpr auto kNamed = std::to_array<Named>({
    {"task-clock", "", kSoftware, PERF_COUNT_SW_TASK_CLOCK, "CPU time, in nanoseconds", Usage::kCpuTime},
    {"cpu-clock", "", kSoftware, PERF_COUNT_SW_CPU_CLOCK, "CPU time by the CPU's clock, in nanoseconds", Usage::kCpuTime},
    {"page-faults", "faults", kSoftware, PERF_COUNT_SW_PAGE_FAULTS, "Page faults", Usage::kFaults},
    {"minor-faults", "", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MIN, "Page faults served from memory", Usage::kMinorFaults},
    {"major-faults", "", kSoftware, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "Page faults that waited for a disk", Usage::kMajorFaults},
    {"context-switches", "cs", kSoftware, PERF_COUNT_SW_CONTEXT_SWITCHES, "Context switches", Usage::kContextSwitches},
    {"cpu-migrations", "migrations", kSoftware, PERF_COUNT_SW_CPU_MIGRATIONS, "Moves from one CPU to another"},
    {"alignment-faults", "", kSoftware, PERF_COUNT_SW_ALIGNMENT_FAULTS, "Unaligned accesses that the kernel repaired"},
    {"emulation-faults", "", kSoftware, PERF_COUNT_SW_EMULATION_FAULTS, "Instructions that the kernel emulated"},
    {"cpu-cycles", "cycles", kHardware, PERF_COUNT_HW_CPU_CYCLES, "Total cycles"},
    {"instructions", "", kHardware, PERF_COUNT_HW_INSTRUCTIONS, "Instructions completed"},
    {"cache-references", "", kHardware, PERF_COUNT_HW_CACHE_REFERENCES, "Cache accesses (the level depends on the CPU)"},
    {"cache-misses", "", kHardware, PERF_COUNT_HW_CACHE_MISSES, "Cache misses (the level depends on the CPU)"},
    {"branch-instructions", "branches", kHardware, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "Branch instructions"},
    {"branch-misses", "", kHardware, PERF_COUNT_HW_BRANCH_MISSES, "Mispredicted branches"},
    {"bus-cycles", "", kHardware, PERF_COUNT_HW_BUS_CYCLES, "Bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "Cycles stalled fetching or decoding"},
    {"stalled-cycles-backend", "idle-cycles-backend", kHardware, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, "Cycles stalled executing"},
    {"ref-cycles", "", kHardware, PERF_COUNT_HW_REF_CPU_CYCLES, "Cycles of the constant reference clock"},
});
// clang-format on

struct Worded {
  std::string_view name;
  std::string_view wording;
};

// Both in the order of the kernel's numbers.
constexpr auto kCaches = std::to_array<Worded>({{"L1-dcache", "Level 1 data cache"},
                                                {"L1-icache", "Level 1 instruction cache"},
                                                {"LLC", "Last-level cache"},
                                                {"dTLB", "Data TLB"},
                                                {"iTLB", "Instruction TLB"},
                                                {"branch", "Branch predictor"},
                                                {"node", "Memory node"}});
constexpr auto kOperations =
    std::to_array<Worded>({{"load", "loads"}, {"store", "stores"}, {"prefetch", "prefetches"}});

std::vector<PerfEvent> all_named_events() {
  std::vector<PerfEvent> events;
  for (const Named& named : kNamed) {
    for (const std::string_view name : {named.name, named.short_name}) {
      if (name.empty()) continue;
      events.push_back({std::string(name),
                        std::string(named.description),
                        {named.type, named.config},
                        named.usage});
    }
  }
  for (uint64_t cache = 0; cache < kCaches.size(); ++cache) {
    for (uint64_t operation = 0; operation < kOperations.size(); ++operation) {
      const auto& [cache_name, cache_wording] = kCaches[cache];
      const auto& [one, many] = kOperations[operation];
      const uint64_t accesses = cache | operation << 8U;
      const uint64_t misses = accesses | uint64_t{PERF_COUNT_HW_CACHE_RESULT_MISS} << 16U;
      events.push_back({fmt::format("{}-{}", cache_name, many),
                        fmt::format("{} {}", cache_wording, many),
                        {PERF_TYPE_HW_CACHE, accesses},
                        std::nullopt});
      events.push_back({fmt::format("{}-{}-misses", cache_name, one),
                        fmt::format("{} {} misses", cache_wording, one),
                        {PERF_TYPE_HW_CACHE, misses},
                        std::nullopt});
    }
  }
  return events;
}

const std::vector<PerfEvent>& named_events() {
  static const std::vector<PerfEvent> events = all_named_events();
  return events;
}

std::optional<PerfEvent> find_plain(std::string_view name) {
  constexpr std::string_view kPrefix = "perf::";
  const bool has_prefix = equals_ignoring_case(name.substr(0, kPrefix.size()), kPrefix);
  for (PerfEvent event : named_events()) {
    if (!equals_ignoring_case(event.name, name.substr(has_prefix ? kPrefix.size() : 0))) continue;
    if (has_prefix) event.name = std::string(kPrefix) + to_upper(event.name);
    return event;
  }
  if (name.size() < 2 || (name[0] != 'r' && name[0] != 'R')) return std::nullopt;
  const auto code = parse_integer<uint64_t>(name.substr(1), 16);
  if (!code) return std::nullopt;
  return PerfEvent{
      to_lower(name), fmt::format("Raw event {:#x}", *code), {PERF_TYPE_RAW, *code}, std::nullopt};
}

bool happens_only_in_kernel(const Encoding& encoding) {
  return encoding.type == kSoftware && (encoding.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                        encoding.config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

}  // namespace

std::optional<Domain> domain_of_modifier(std::string_view modifier) {
  const std::string letters = to_lower(modifier);
  if (letters == ":u") return Domain::kUser;
  if (letters == ":k") return Domain::kKernel;
  if (letters == ":uk" || letters == ":ku") return Domain::kAll;
  return std::nullopt;
}

std::string domain_modifier_of(std::string_view name) {
  const std::string_view last = name.substr(std::min(name.rfind(':'), name.size()));
  return domain_of_modifier(last) ? to_lower(last) : "";
}

std::optional<PerfEvent> find_perf_event(std::string_view name, Domain domain) {
  const std::string modifier = domain_modifier_of(name);
  domain = domain_of_modifier(modifier).value_or(domain);
  auto event = find_plain(name.substr(0, name.size() - modifier.size()));
  if (!event) return std::nullopt;
  event->modifier = modifier;
  // Limited to the user domain, these would read 0 whatever the program does.
  if (happens_only_in_kernel(event->encoding)) domain = Domain::kAll;
  event->encoding.in_user = domain != Domain::kKernel;
  event->encoding.in_kernel = domain != Domain::kUser;
  if (!event->encoding.in_user) event->usage.reset();
  return event;
}

std::vector<std::string> perf_event_names() {
  std::vector<std::string> names;
  for (const PerfEvent& event : named_events()) names.push_back(event.name);
  return names;
}

}  // namespace pskit
