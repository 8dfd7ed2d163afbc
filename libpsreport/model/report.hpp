// The data model between measuring and analysing. docs/documents.md gives its XML form.
// An optional that is empty means "not measured": nothing here stands in for it with a zero.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "common/files.hpp"

namespace pskit {

inline constexpr int kFormatVersion = 1;
// The name of a file or function that could not be found.
inline constexpr const char* kUnknownName = "??";

// Other readers of reports hold a pc as a signed number.
inline constexpr uint64_t kAddressMask = ~uint64_t{0} >> 1U;

// The unwinder stops at the first; inlined functions can take a stack up to the second.
inline constexpr size_t kMaxStackDepth = 1024;
inline constexpr size_t kMaxStoredStackDepth = 16384;
inline constexpr size_t kMaxRegionDepth = 256;

struct Cache {
  std::string type;  // data, instruction or unified
  unsigned level = 0;
  uint64_t size_kb = 0;
  uint64_t line_bytes = 0;
  uint64_t ways = 0;
  bool operator==(const Cache&) const = default;
};

struct Machine {
  unsigned cpu_count = 0;
  std::string architecture;
  std::string vendor;
  std::string brand;
  std::string cpuid;
  int revision = 0;
  std::optional<double> mhz;
  std::vector<Cache> caches;
  double memory_mb = 0;
  uint64_t page_kb = 0;
  bool operator==(const Machine&) const = default;

  // The cache that holds data at this level, or null.
  const Cache* data_cache(unsigned level) const;
};

struct CpuTime {
  double user = 0;
  double system = 0;
  double total() const { return user + system; }
  bool operator==(const CpuTime&) const = default;
};

struct Execution {
  std::string date;
  std::string hostname;
  std::string domainname;
  std::string username;
  int64_t pid = 0;
  int64_t thread = 0;
  std::string thread_name;
  std::string command;       // the program's base name
  std::string command_line;  // quoted for a shell
  std::string executable;
  std::string md5;  // of the executable
  std::string run;  // shared by all reports of one launch
  std::optional<unsigned> rank;
  std::optional<unsigned> ranks;
  std::optional<double> wall_seconds;
  std::optional<CpuTime> cpu_seconds;
  std::optional<int> exit_status;
  std::optional<int> signal;
  std::optional<std::string> incomplete;  // why the report does not cover the whole run
  Machine machine;
  bool operator==(const Execution&) const = default;
};

struct Substitution {
  std::string requested;
  std::string used;
  std::string reason;
  auto operator<=>(const Substitution&) const = default;
};

struct Unavailable {
  std::string event;
  std::string reason;
  auto operator<=>(const Unavailable&) const = default;
};

// How the numbers came about. Every view shows it.
struct Method {
  std::string event_class;
  std::string class_version;
  std::string engine;  // empty in PerfSuite's own reports
  std::string domain;
  std::string config;
  std::vector<Substitution> substitutions;
  std::vector<Unavailable> unavailable;
  std::vector<std::string> notes;
  std::string config_hash{};
  bool operator==(const Method&) const = default;

  bool is_simulated() const { return engine == "simulated"; }
};

struct Event {
  std::string name;
  std::string type;  // preset or native
  bool derived = false;
  std::string description;
  std::string definition;  // in terms of what the counters, or the simulator, count
  std::string unit;        // "ns" for clocks; empty for plain counts
  bool operator==(const Event&) const = default;
};

struct Count {
  uint64_t value = 0;
  // Below 1, the counter was shared, and `value` is scaled up from this part of the time.
  double measured_fraction = 1;
  bool is_estimate() const { return measured_fraction < 1; }
  // A sum is as uncertain as its worst part.
  Count& operator+=(const Count& other);
  bool operator==(const Count&) const = default;
};

struct EventCount {
  Event event;
  Count count;
  std::string engine;  // set only where it is not the report's
  bool operator==(const EventCount&) const = default;
};

struct Metric {
  std::string name;
  std::string description;
  std::string formula;
  auto operator<=>(const Metric&) const = default;
};

struct Counts {
  std::vector<EventCount> events;
  std::vector<Metric> metrics;
  bool multiplexed = false;
  bool operator==(const Counts&) const = default;
};

struct Sample {
  uint64_t pc = 0;
  uint64_t count = 0;
  bool operator==(const Sample&) const = default;
};

// A name that only the measured machine could give, such as a kernel function's.
struct Symbol {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string name;
  bool operator==(const Symbol&) const = default;
};

struct Module {
  std::string path;     // or a name in brackets, such as [vdso], for code that has no file
  uint64_t offset = 0;  // pc - offset is the link-time address
  // The file was gone or replaced when the report was written, so each pc is a position in it.
  bool has_file_offsets = false;
  std::string build_id;
  std::optional<FileStamp> stamp;
  std::vector<Symbol> symbols;
  std::vector<Sample> samples;
  bool operator==(const Module&) const = default;

  // Equal where equal addresses mean the same code.
  using Identity = std::tuple<std::string, std::string, uint64_t, int64_t, uint64_t, bool>;
  Identity identity() const;
  bool is_file() const { return !path.empty() && path[0] != '['; }
};

struct CodeAddress {
  uint32_t module = 0;  // an index
  uint64_t pc = 0;      // in a caller, within the call instruction
  auto operator<=>(const CodeAddress&) const = default;
};

// The samples that share their callers and their region.
struct Stack {
  std::string region;            // its path, as region_path() gives it; empty outside all
  bool is_truncated = false;     // its outermost callers are missing
  std::vector<uint32_t> frames;  // indexes, outermost first; the last is the sampled code
  uint64_t samples = 0;
  auto operator<=>(const Stack&) const = default;
};

template <typename Frame>
struct StackTable {
  std::vector<Frame> frames;
  std::vector<Stack> stacks;
  bool operator==(const StackTable&) const = default;
};

struct SourceLine {
  std::string module;
  std::string file;
  std::string function;
  uint64_t line = 0;  // 0 where unknown
  uint64_t samples = 0;
  auto operator<=>(const SourceLine&) const = default;
};

// A profile's samples after psprocess has named them.
struct SourceMap {
  std::string line_reader;
  std::vector<SourceLine> lines;
  std::vector<std::string> notes;   // why some samples have no name
  StackTable<SourceLine> stacks{};  // its frames have no samples
  bool operator==(const SourceMap&) const = default;
};

// Counts at places in code: as addresses when raw, and as names once processed.
struct CodeSamples {
  std::vector<Module> modules;  // one that holds only callers has no samples
  // The same samples again: all of them where callers were recorded, else those inside regions.
  StackTable<CodeAddress> stacks;
  std::optional<SourceMap> source;
  bool operator==(const CodeSamples&) const = default;

  bool is_empty() const { return modules.empty() && !source; }
};

struct Profile : CodeSamples {
  Event event;
  uint64_t threshold = 0;
  uint64_t lost = 0;           // samples that did not fit the kernel's buffer
  uint64_t throttled = 0;      // times that the kernel paused sampling
  std::optional<Count> total;  // all occurrences of the event, sampled or not
  std::string callgraph;       // how callers were found, "dwarf" or "fp"; empty where they were not
  bool operator==(const Profile&) const = default;

  uint64_t total_samples() const;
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
  std::optional<uint64_t> nanoseconds;  // of the wall clock
  std::optional<uint64_t> exclusive_nanoseconds;
  std::vector<RegionCount> counts;  // an event that was not measured is absent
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

struct Report {
  Execution execution;
  Method method;
  std::string annotation;
  std::variant<Counts, Profile> data;
  std::vector<ThreadRegions> regions{};
  // Exact, from -finstrument-functions. Only the stacks have counts: [caller, callee], or [callee]
  // where the caller is unknown.
  CodeSamples calls{};
  bool operator==(const Report&) const = default;
};

// Whether it is a profile whose samples have names.
bool is_processed(const Report& report);

// Throws where the sum does not fit, as only damaged input can cause.
uint64_t checked_sum(uint64_t a, uint64_t b);

}  // namespace pskit
