#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// One process or thread of a split run.
struct Task {
  uint64_t key = 0;  // unique in the run, as pids are not; 0 for the program's first
  pid_t pid = 0;
  std::optional<pid_t> tid;  // where the task is one thread
  unsigned thread = 0;       // in order of creation within the process
  std::string name;          // the process's
  std::string thread_name;
  std::string executable;
  std::optional<double> wall_seconds;
  std::optional<CpuTime> cpu_seconds;
  bool has_ended = false;
};

// What goes into the reports of the whole run, or of one task.
struct Results {
  std::optional<Task> task;
  std::vector<EventCount> counts;
  std::vector<Profile> profiles;
  std::vector<Unavailable> unavailable;
  std::vector<std::string> notes;
  std::optional<std::string> incomplete;
};

// The path of the region that a thread was in at a time of CLOCK_MONOTONIC, in nanoseconds; empty
// for none.
using RegionLookup = std::function<std::string(pid_t pid, pid_t tid, uint64_t time)>;

}  // namespace pskit
