// The ways in which one requested event could be measured.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/metrics/event_table.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// An event as perf_event_open knows it.
struct Encoding {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t config1 = 0;
  uint64_t config2 = 0;
  bool in_user = true;
  bool in_kernel = false;
  bool operator==(const Encoding&) const = default;

  bool is_software() const { return type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT; }
  bool is_clock() const {
    return type == PERF_TYPE_SOFTWARE &&
           (config == PERF_COUNT_SW_TASK_CLOCK || config == PERF_COUNT_SW_CPU_CLOCK);
  }
};

struct Term {
  std::string name;
  double weight = 1;
  Encoding encoding;
};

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
};

struct Resolution {
  Event event;
  bool needs_counter = false;  // a hardware counter
  bool is_cycles = false;
  std::vector<Route> routes{};  // best first
  std::string why_undefined{};  // where no route gives the event itself
  SimulatedForm simulated{};
};

}  // namespace pskit
