// What every engine does, whichever way it measures.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// How finely to divide the run into reports.
enum class Split { kNone, kByProcess, kByThread };

struct Scope {
  Split split = Split::kNone;
  bool includes_children = true;
};

// A program about to be executed. An engine may wrap it, or add to its environment.
struct Launch {
  std::string path;
  std::vector<std::string> arguments;    // with argv[0]
  std::vector<std::string> environment;  // NAME=VALUE

  std::optional<std::string> variable(const std::string& name) const;
  void set_variable(const std::string& name, const std::string& value);
};

struct Target {
  pid_t pid = 0;
  bool is_running = false;  // else it is a child that waits to exec
};

// The kernel's accounting of a thread, a process or a process tree.
struct ResourceUsage {
  CpuTime cpu;
  uint64_t minor_faults = 0;
  uint64_t major_faults = 0;
  std::optional<uint64_t> context_switches;

  ResourceUsage& operator+=(const ResourceUsage& other);
};

// What the owner of the run knows, and an engine cannot see.
struct RunState {
  bool has_ended = false;
  std::optional<ResourceUsage> usage;
};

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

// Used from one thread, in the order of the declarations.
class Engine {
 public:
  virtual ~Engine() = default;

  // Samples are then booked by region too.
  virtual void use_regions(const RegionLookup& /*region_at*/) {}
  virtual void prepare(Launch& /*launch*/) {}
  virtual void attach(const Target& /*target*/) {}

  // service() is due when a descriptor is readable, and at least once every interval.
  virtual std::vector<int> descriptors() const { return {}; }
  virtual std::optional<std::chrono::microseconds> interval() const { return std::nullopt; }
  virtual void service() {}

  // In a split run: the tasks that have ended since the last call.
  virtual std::vector<Results> take_ended() { return {}; }
  // All the rest, so far. Measuring goes on.
  virtual std::vector<Results> collect(const RunState& state) = 0;
};

}  // namespace pskit
