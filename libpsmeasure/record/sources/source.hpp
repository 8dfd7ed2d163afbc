// What every source does, whichever way it measures. Users know the sources as engines.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/unique_fd.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

class DataFinder;

// A program about to be executed. A source may wrap it, or add to its environment.
struct Launch {
  std::string path;
  std::vector<std::string> arguments;    // with argv[0]
  std::vector<std::string> environment;  // NAME=VALUE

  std::optional<std::string> variable(const std::string& name) const;
  void set_variable(const std::string& name, const std::string& value);
  // A library of pskit's, for LD_PRELOAD. Where that cannot spell its path, `file` is opened to
  // give it another.
  static std::string preloadable(const std::string& path, UniqueFd& file);
};

struct Target {
  pid_t pid = 0;
  bool is_running = false;  // else it is a child that waits to exec
};

// What the owner of the run knows, and a source cannot see.
struct RunState {
  bool has_ended = false;
  std::optional<ResourceUsage> usage;
};

// Used from one thread, in the order of the declarations.
class Source {
 public:
  virtual ~Source() = default;

  // Samples are then booked by region too.
  virtual void use_regions(RegionLog& /*regions*/) {}
  // Of a source that samples, where the plan records data.
  virtual DataFinder* data_finder() { return nullptr; }
  virtual void prepare(Launch& /*launch*/) {}
  virtual void attach(const Target& /*target*/) {}

  // Where the plan's scope starts late, or stops early. Times are monotonic_time()'s.
  virtual void begin_part(uint64_t /*time*/) {}
  virtual void end_part(uint64_t /*time*/) {}

  // service() is due when a descriptor is readable, and at least once every interval.
  virtual std::vector<int> descriptors() const { return {}; }
  virtual std::optional<std::chrono::microseconds> interval() const { return std::nullopt; }
  virtual void service() {}
  // How much it has counted so far, where that tells a waiting user anything.
  virtual std::string progress() { return ""; }

  // In a split run: the tasks that have ended since the last call.
  virtual std::vector<Results> take_ended() { return {}; }
  // All the rest, so far. Measuring goes on, unless the run has ended.
  virtual std::vector<Results> collect(const RunState& state) = 0;
};

}  // namespace pskit
