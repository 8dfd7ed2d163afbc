// How a config will be measured on one machine, and the reason for each departure from it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"
#include "libpsmeasure/record/sources/simulated/cache_geometry.hpp"

namespace pskit {

enum class EngineKind { kPapi, kKernel, kTimer, kSimulated };
enum class Fallback { kAuto, kNone, kSimulate };

std::string_view name_of(EngineKind engine);
// These throw, naming the choices.
EngineKind parse_engine(std::string_view text);
Fallback parse_fallback(std::string_view text);

struct PlannedEvent {
  std::string requested;
  Route route;
  EngineKind engine = EngineKind::kKernel;
  uint64_t threshold = 0;  // in a profile
  Callgraph callgraph = Callgraph::kNone;
};

// A route that was tried, and turned down.
struct Rejection {
  std::string requested;
  Route route;
  std::string reason;
};

struct Plan {
  Mode mode = Mode::kCount;
  Domain domain = Domain::kUser;
  EngineKind engine = EngineKind::kKernel;  // a count may take single events from another
  std::string why_engine;
  std::vector<PlannedEvent> events;
  std::vector<Substitution> substitutions;
  std::vector<Unavailable> unavailable;
  std::vector<std::string> notes;
  std::vector<Rejection> rejections;
  CacheGeometry simulated_caches;
  std::optional<std::string> refusal;  // why not to run, and what would work; several lines
};

}  // namespace pskit
