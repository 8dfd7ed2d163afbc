// One clock for the times of many reports.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/analysis/launches.hpp"

namespace pskit::psprocess {

// Time 0 is the start of a run's first rank, and the others line up with it by their wall clocks.
// Several runs lie on top of each other.
class TimeAxis {
 public:
  // It must be a profile with times.
  void add(const Report& report);
  // After the last: the finest grid that holds them all.
  std::optional<Timeline> line_up();
  // How long after its run's first rank a report's own clock began.
  uint64_t offset_of(const Execution& execution) const;

 private:
  Launches launches_;
  std::vector<std::pair<Execution, Timeline>> reports_;
  Launches::Grouping grouping_;
  std::map<std::string, int64_t> starts_;  // by run
};

// The finest that holds both.
std::optional<Timeline> common_grid(const std::optional<Timeline>& a,
                                    const std::optional<Timeline>& b);

// --from and --to, in nanoseconds.
struct Window {
  std::optional<uint64_t> from{};
  std::optional<uint64_t> to{};

  bool is_given() const { return from || to; }
  // Those between the nearest bounds, and at least one. Throws where it lies outside `measured`.
  SliceRange slices_of(const Timeline& grid, TimeSpan measured) const;
};

}  // namespace pskit::psprocess
