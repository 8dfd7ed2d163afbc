// How a config will be measured on one machine, and the reason for each departure from it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsmeasure/plan/buffer_sizes.hpp"
#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"
#include "libpsmeasure/plan/simulator.hpp"

namespace pskit {

enum class Fallback { kAuto, kNone, kSimulate };

// How finely to divide the run into reports.
enum class Split { kNone, kByProcess, kByThread };

struct Scope {
  Split split = Split::kNone;
  bool includes_children = true;
  // Of --delay and --duration.
  bool starts_late = false;
  bool stops_early = false;

  bool is_part_of_run() const { return starts_late || stops_early; }
};

// These throw, naming the choices.
EngineKind parse_engine(std::string_view text);
Fallback parse_fallback(std::string_view text);

// What is known of the program before it runs.
struct ProgramFacts {
  std::string path{};
  bool gains_privileges = false;
  bool is_static = false;
  bool is_32_bit = false;
  // These two are of the libraries that the executable itself names.
  bool links_library = false;  // libpshwpc, or its library of call counts
  bool links_openmp = false;
  bool links_sanitizer = false;  // one that has a heap of its own
  bool links_allocator = false;  // one with an operator new of its own; also where it is preloaded

  // Why the timer's agent cannot be loaded into it: "is statically linked".
  std::optional<std::string> preload_obstacle() const;
};

// How the address that a sample touched is found.
enum class DataSource {
  kNotAsked,
  kNone,       // there is no sound way, so every sample's is unknown
  kRegisters,  // inferred from the instruction before the sample
  kKernel,
  kSimulator,
};

struct PlannedEvent {
  std::string requested;
  Route route;
  EngineKind engine = EngineKind::kKernel;
  uint64_t threshold = 0;  // in a profile
  Callgraph callgraph = Callgraph::kNone;
  bool is_companion = false;  // nobody asked for it: see Report::companions
  DataSource data = DataSource::kNotAsked;
  bool records_states = false;  // it is the wall clock, and its terms or timer sample CPU time
};

// Of a sampled clock.
uint64_t period_ns_of(const PlannedEvent& event);

// Whether its samples need the thread's registers.
inline bool needs_snapshot(const PlannedEvent& event) {
  return event.callgraph != Callgraph::kNone || event.data != DataSource::kNotAsked;
}

// Whether the events use a counter whose name starts in one of these ways.
bool uses_any_counter(const std::vector<PlannedEvent>& events,
                      const std::vector<std::string>& prefixes);

// A route that was tried, and turned down.
struct Rejection {
  std::string requested;
  Route route;
  std::string reason;
};

struct Plan {
  Mode mode = Mode::kCount;
  Domain domain = Domain::kUser;
  Scope scope;
  ProgramFacts program;
  EngineKind engine = EngineKind::kKernel;  // a count may take single events from another
  std::string why_engine;
  std::vector<std::string> requested;  // the config's events, in its order
  std::vector<PlannedEvent> events;
  bool is_attaching = false;  // to a running process
  bool records_data = false;
  bool follows_heap = false;  // with the heap agent
  Caveats caveats;            // what it replaces or leaves out, and notes on the method
  std::vector<Rejection> rejections;
  BufferSizes buffers;                 // where the kernel engine samples or splits a run
  Simulator simulator{};               // where it is the engine
  CacheGeometry simulated_caches;      // it has no levels unless an event needs them
  std::optional<std::string> refusal;  // why not to run, and what would work; several lines

  std::vector<Caveat> substitutions() const { return caveats.of_kind(CaveatKind::kSubstituted); }
  std::vector<Caveat> unavailable_events() const {
    return caveats.of_kind(CaveatKind::kUnavailable);
  }
};

}  // namespace pskit
