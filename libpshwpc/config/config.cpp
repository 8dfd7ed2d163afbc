#include "libpshwpc/config/config.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

constexpr size_t kMaxEvents = 512;
// The kernel keeps a period in a signed 64-bit number.
constexpr uint64_t kMaxThreshold = std::numeric_limits<int64_t>::max();

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// 100_000 and 100,000 become 100000. A comma must start a group of three.
std::string without_grouping(std::string text, std::string_view typed) {
  std::erase(text, '_');
  const std::vector<std::string> groups = split(text, ',');
  for (size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != 3 || !is_digits(groups[i]) || groups[0].size() > 3 ||
        !is_digits(groups[0])) {
      fail("the threshold '{}' is ambiguous; write a whole number, such as 100000 or 100k", typed);
    }
  }
  return join(groups, "");
}

// 1e5, 100k, 1.5M
std::optional<double> parse_scaled(std::string text, std::string_view typed) {
  const size_t suffix =
      text.empty() ? std::string::npos : std::string_view("kmg").find(text.back());
  if (suffix != std::string::npos) {
    text = fmt::format("{}e{}", trim(text.substr(0, text.size() - 1)), 3 * (suffix + 1));
  }
  const auto value = parse_real(text);
  if (value && contains(text, ".") && !contains(text, "e")) {
    fail(
        "the threshold '{}' is ambiguous; write a whole number with no '.', such as 100000 or 100k",
        typed);
  }
  return value;
}

}  // namespace

std::string_view name_of(Domain domain) {
  return domain == Domain::kUser ? "user" : domain == Domain::kKernel ? "kernel" : "all";
}

std::string_view name_of(Callgraph callgraph) {
  return callgraph == Callgraph::kDwarf ? "dwarf" : callgraph == Callgraph::kNone ? "" : "fp";
}

Callgraph parse_callgraph(std::string_view text) {
  return parse_choice<Callgraph>("kind of call graph", text, {"none", "dwarf", "fp"});
}

Domain parse_domain(std::string_view text) {
  return parse_choice<Domain>("domain", text, {"user", "kernel", "all"});
}

uint64_t parse_threshold(std::string_view text) {
  const std::string plain = without_grouping(to_lower(trim(text)), text);
  const auto exact = parse_integer<uint64_t>(plain);
  if (exact > 0U && exact <= kMaxThreshold) return *exact;
  const auto value = parse_scaled(plain, text);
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

Config config_from_events(const std::vector<std::string>& names, std::optional<uint64_t> threshold,
                          const std::string& origin) {
  Config config;
  config.mode = threshold ? Mode::kProfile : Mode::kCount;
  for (const std::string& name : names) {
    add_event(config, {std::string(trim(name)), threshold, origin});
  }
  return config;
}

}  // namespace pskit
