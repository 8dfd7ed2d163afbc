#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "libpsreport/model/report.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// PerfSuite's resource report: the machine's load, and the program's memory, time and faults.
class ResourceMonitor {
 public:
  ResourceMonitor(pid_t pid, unsigned period_seconds)
      : pid_(pid), period_seconds_(period_seconds) {}

  void sample();
  std::string to_xml(const Execution& execution, const Progress& progress) const;

 private:
  pid_t pid_;
  unsigned period_seconds_;
  uint64_t samples_ = 0;
  std::map<int64_t, uint64_t> samples_by_load_step_;
  std::array<double, 3> highest_loads_{};
  std::optional<uint64_t> peak_virtual_kb_;
};

}  // namespace pskit::psrun
