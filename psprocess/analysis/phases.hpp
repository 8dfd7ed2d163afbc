// The parts of a run in which it did much the same.
#pragma once

#include <optional>
#include <vector>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

struct Phase {
  TimeSpan span;
  uint64_t samples = 0;  // of running code
  std::optional<double> cpus_busy{};
  std::vector<std::pair<Place, uint64_t>> functions{};  // the main ones, with their samples
};

// `table` is by time, function and state. `nanoseconds_per_sample` is 0 unless the samples are of
// a clock. The phases cover the timeline, and their names belong to the table.
std::vector<Phase> find_phases(const Table& table, const Timeline& timeline,
                               double nanoseconds_per_sample);

}  // namespace pskit::psprocess
