#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "libpsmeasure/record/pipeline/sample_book.hpp"
#include "libpsreport/model/unsampled.hpp"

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
  std::string build_id;     // empty where it is not known
  uint64_t start_time = 0;  // monotonic_time()'s
  std::optional<double> wall_seconds;
  std::optional<CpuTime> cpu_seconds;
  bool has_ended = false;
};

// A count, or why there is none.
using CountOrReason = std::variant<Count, std::string>;

struct SampledEvent {
  uint64_t lost = 0;           // samples
  uint64_t throttled = 0;      // times that the kernel paused sampling
  std::optional<Count> total;  // all occurrences of the event, sampled or not
  LastPeriods last_periods;
};

// By node of the region memory, then by event: what a simulator counted there, without the regions
// inside.
using SimulatedCounts = std::map<uint64_t, std::vector<uint64_t>>;

// What goes into the reports of the whole run, or of one task. Measuring changes none of it.
struct Results {
  std::optional<Task> task;
  std::vector<EventCount> counts;
  std::vector<SampledEvent> sampled;  // in a profile: one for each event of the plan
  BookedSamples samples;
  std::shared_ptr<const ModuleTable> modules;  // of those samples
  SimulatedCounts region_counts;
  Caveats caveats;
  std::optional<std::string> incomplete;

  // In a profile, it is the total of the event that has this place.
  void add_count(size_t place, const Event& event, const CountOrReason& outcome) {
    const auto* count = std::get_if<Count>(&outcome);
    if (count == nullptr) {
      caveats.add(unavailable(event.name, std::get<std::string>(outcome)));
    } else if (sampled.empty()) {
      counts.push_back({event, *count});
    } else {
      sampled[place].total = *count;
    }
  }
};

}  // namespace pskit
