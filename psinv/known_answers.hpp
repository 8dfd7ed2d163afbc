// What each event must read on the loops of workloads/workloads.c.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "libpsreport/model/execution.hpp"

namespace pskit::psinv {

struct Workload {
  std::string name;
  uint64_t iterations = 0;  // for tens of milliseconds, so that sampling it is not throttled
  uint64_t bytes = 0;
  std::string obstacle{};  // why it cannot run on this machine
};

struct KnownAnswer {
  std::string event;
  Workload workload;
  // For each iteration.
  double expected = 0;
  double least = 0;
  double most = 0;
  bool is_sampled = true;  // else it happens outside the workload's code, or never
};

std::vector<KnownAnswer> known_answers(const Machine& machine);

}  // namespace pskit::psinv
