#pragma once

#include <memory>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/engine.hpp"
#include "libpsmeasure/record/sources/regions/guests.hpp"

namespace pskit {

// Whether the events use a counter of callgrind's whose name starts in one of these ways.
bool simulates_any(const std::vector<PlannedEvent>& events,
                   std::initializer_list<std::string_view> prefixes);

// Runs the program under Valgrind's callgrind, which counts at every instruction.
std::unique_ptr<Engine> make_simulated_engine(const std::vector<PlannedEvent>& events, Mode mode,
                                              const CacheGeometry& caches, Scope scope,
                                              Guests& guests);

}  // namespace pskit
