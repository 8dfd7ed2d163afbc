#include "libpsmeasure/plan/config/config.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "common/typed_number.hpp"

namespace pskit {
namespace {

constexpr size_t kMaxEvents = 512;
// The kernel keeps a period in a signed 64-bit number.
constexpr uint64_t kMaxThreshold = std::numeric_limits<int64_t>::max();

}  // namespace

std::string_view name_of(Domain domain) {
  return domain == Domain::kUser ? "user" : domain == Domain::kKernel ? "kernel" : "all";
}

Callgraph parse_callgraph(std::string_view text) {
  return parse_choice<Callgraph>("kind of call graph", text, {"none", "dwarf", "fp"});
}

Domain parse_domain(std::string_view text) {
  return parse_choice<Domain>("domain", text, {"user", "kernel", "all"});
}

uint64_t parse_threshold(std::string_view text) {
  const std::string plain = plain_number(text, "the threshold");
  const auto exact = parse_integer<uint64_t>(plain);
  if (exact > 0U && exact <= kMaxThreshold) return *exact;
  const auto value = parse_real(plain);
  if (value && contains(plain, ".") && !contains(plain, "e")) {
    fail(
        "the threshold '{}' is ambiguous; write a whole number with no '.', such as 100000 or 100k",
        text);
  }
  if (!value || *value != std::floor(*value)) {
    fail("the threshold '{}' is not a whole number; write one such as 100000 or 100k", text);
  }
  if (*value < 1) fail("the threshold '{}' must be at least 1: it is the events per sample", text);
  if (*value >= static_cast<double>(kMaxThreshold)) {
    fail("the threshold '{}' is too large; the limit is {}", text, kMaxThreshold);
  }
  return static_cast<uint64_t>(*value);
}

void add_event(Config& config, EventRequest event) {
  if (event.name.empty()) fail("{}: an event's name is empty", event.origin);
  const auto twin = std::ranges::find_if(config.events, [&](const EventRequest& other) {
    return equals_ignoring_case(other.name, event.name);
  });
  if (twin != config.events.end()) {
    fail("{}: {} is listed twice (also at {}); remove one", event.origin, event.name, twin->origin);
  }
  if (config.events.size() == kMaxEvents) {
    fail("{}: more than {} events; split them over several runs", event.origin, kMaxEvents);
  }
  config.events.push_back(std::move(event));
}

bool takes_threshold(const Config& config) {
  return config.mode == Mode::kProfile && config.events.size() == 1;
}

void set_threshold(Config& config, uint64_t threshold, const std::string& origin) {
  if (!takes_threshold(config)) {
    config.caveats.add(note(origin + " is unused: it fits only a profile of one event."));
    return;
  }
  config.given_threshold = threshold;
  config.events.front().threshold = threshold;
  config.events.front().origin = origin;
}

Config config_from_events(const std::vector<std::string>& names, std::optional<uint64_t> threshold,
                          const std::string& origin) {
  Config config;
  config.mode = threshold ? Mode::kProfile : Mode::kCount;
  for (const std::string& name : names) {
    add_event(config, {std::string(trim(name)), threshold, origin});
  }
  return config;
}

std::string hash_of(const Config& config) {
  std::string meaning =
      fmt::format("{} {} {} {}\n", config.mode == Mode::kCount, config.event_class,
                  name_of(config.domain), name_of(config.callgraph));
  if (config.records_data) meaning += "data\n";
  for (const EventRequest& event : config.events)
    meaning += fmt::format("{} {}\n", event.name, event.threshold.value_or(0));
  for (const auto& [metric, origin] : config.metrics)
    meaning += fmt::format("{}={}\n", metric.name, join(words(metric.formula), ""));
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : to_lower(meaning))
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace pskit
