// All that passes from measuring to analysing. docs/documents.md gives its XML form.
// An optional that is empty means "not measured": nothing here stands in for it with a zero.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libpsreport/model/caveat.hpp"
#include "libpsreport/model/event.hpp"
#include "libpsreport/model/execution.hpp"
#include "libpsreport/model/profile.hpp"

namespace pskit {

inline constexpr int kFormatVersion = 1;
inline constexpr size_t kMaxRegionDepth = 256;

struct Metric {
  std::string name;
  std::string description;
  std::string formula;
  std::string meaning{};  // how to read it
  // The values that are possible. Any other shows that its inputs do not belong together.
  std::optional<double> min{};
  std::optional<double> max{};
  auto operator<=>(const Metric&) const = default;
};

// Counts can be compared only where these are equal. The first release recorded none: its model is
// callgrind's, with its machine's caches.
struct Simulation {
  std::string model{};
  std::string caches{};  // empty unless an event needs them
  uint64_t line_bytes = 0;
  bool operator==(const Simulation&) const = default;
};

// How the numbers came about. Every view shows it.
struct Method {
  std::string event_class;
  std::string class_version;
  std::optional<EngineKind> engine;  // PerfSuite's own reports name none
  std::string domain;
  std::string config;
  std::string config_hash{};
  std::optional<uint64_t> given_threshold{};  // in place of the config's
  std::vector<Metric> metrics{};              // the config's
  Simulation simulation{};
  bool operator==(const Method&) const = default;

  bool is_simulated() const { return engine == EngineKind::kSimulated; }
  // Of a number that this method gave, with that count behind it.
  Origin origin_of(const std::optional<Count>& count) const;
};

struct EventCount {
  Event event;
  Count count;
  std::optional<EngineKind> engine{};  // set only where it is not the report's
  bool operator==(const EventCount&) const = default;
};

struct Counts {
  std::vector<EventCount> events;
  bool multiplexed = false;
  bool operator==(const Counts&) const = default;
};

struct RegionCount {
  std::string event;  // one of the report's
  Count inclusive;
  uint64_t exclusive = 0;  // without the regions inside it
  bool operator==(const RegionCount&) const = default;
};

// A named part of a program, as reached through the same enclosing regions.
struct Region {
  std::vector<std::string> path;  // outermost first
  uint64_t calls = 0;
  std::optional<uint64_t> nanoseconds{};  // of the wall clock
  std::optional<uint64_t> exclusive_nanoseconds{};
  std::vector<RegionCount> counts{};  // an event that was not measured is absent
  bool operator==(const Region&) const = default;
};

struct ThreadRegions {
  int64_t pid = 0;
  int64_t thread = 0;
  std::vector<Region> regions;  // each comes right after its parent, or its parent's descendants
  bool operator==(const ThreadRegions&) const = default;
};

// "outer/inner". A '/' or '\' in a name gets a '\' before it.
std::string region_path(const std::vector<std::string>& path);

// Of a whole run, or of one of its ranks, processes or threads.
struct Report {
  Execution execution;
  Method method;
  Caveats caveats;  // the stored ones; caveats_of() gives all
  std::string annotation;
  std::variant<Counts, Profile> data;
  std::vector<ThreadRegions> regions{};
  // Exact, from -finstrument-functions. A stack is [caller, callee], or [callee] where the caller
  // is unknown.
  Profile calls = empty_call_counts();
  // Beside a simulated profile of misses, its demand misses. Nobody asked for them, so they lie
  // inside its element, and PerfSuite's readers see the one event. Each has one column.
  std::vector<Profile> companions{};
  bool is_companion = false;  // it was taken out of another report

  // One of the two is null.
  const Counts* counts() const { return std::get_if<Counts>(&data); }
  Counts* counts() { return std::get_if<Counts>(&data); }
  const Profile* profile() const { return std::get_if<Profile>(&data); }
  Profile* profile() { return std::get_if<Profile>(&data); }

  bool has_calls() const { return calls.samples.size() > 0; }
  // Whether it is a profile whose samples have names.
  bool is_processed() const { return profile() != nullptr && profile()->naming; }
  // The names of the events that it measured.
  std::vector<std::string> events() const;
};

// The stored caveats, and those that the report's other parts show.
Caveats caveats_of(const Report& report);

// Of a column's event: what is in no sample, other than by loss or by the choice of domain.
uint64_t unsampled_amount(const Caveats& caveats);
// Each thread ends part of the way through a period on each CPU, so a small remainder is normal.
bool is_notable(uint64_t amount, const Column& column);

// Throws, naming the invariant, where the report breaks one. Each report that is read passes here.
void validate(const Report& report);

}  // namespace pskit
