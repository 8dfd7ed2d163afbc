// The ways in which one requested event could be measured.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/system/perf_event.hpp"
#include "libpsreport/metrics/event_table.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

struct Term {
  std::string name;
  double weight = 1;
  Encoding encoding;
  size_t group = 0;  // among its event's, where the counters cannot run all the terms at once
};

// The period at which one sample of a term stands for `threshold` of the event; empty where that
// is not a whole number.
std::optional<uint64_t> period_of(const Term& term, uint64_t threshold);

// The time that one of a clock's units stands for; 1 for an event that is no clock.
inline uint64_t nanoseconds_in_unit(const Event& event) {
  return event.unit == Unit::kMicroseconds ? 1000 : 1;
}

// What the timer engine can measure: the clocks, and what getrusage() gives.
enum class Usage {
  kCpuTime,
  kUserTime,
  kWallTime,
  kFaults,
  kMinorFaults,
  kMajorFaults,
  kContextSwitches
};

inline bool is_clock(Usage usage) {
  return usage == Usage::kCpuTime || usage == Usage::kUserTime || usage == Usage::kWallTime;
}

struct Route {
  Event event;  // as a report shows it
  std::vector<Term>
      terms{};  // the event is their weighted sum; empty where the kernel cannot count it
  std::string papi_name{};  // empty where PAPI cannot count it
  std::optional<Usage> usage{};
  std::string source{};        // who defines it so
  bool is_substitute = false;  // it is another event than the one requested
  std::string caveat{};        // how it departs from the event's description
  // The levels of precise_ip at which it may be sampled. With no most, the planner chooses.
  unsigned least_precision = 0;
  std::optional<unsigned> most_precision{};

  bool uses_counters() const {
    return std::ranges::any_of(terms,
                               [](const Term& term) { return !term.encoding.is_software(); });
  }
};

struct Resolution {
  Event event;
  bool needs_counter = false;  // a hardware counter
  bool is_cycles = false;
  std::vector<Route> routes{};  // best first
  std::string why_undefined{};  // where no route gives the event itself
  std::vector<SimulatedForm> simulated{};
};

}  // namespace pskit
