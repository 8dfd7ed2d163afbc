#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// The sum of reports that measured the same thing in the same way.
struct Merged {
  Report report;  // its execution is that of the first in order, with the times of all
  size_t reports = 0;
  std::set<std::string> runs{};
  std::set<unsigned> ranks{};
  std::set<std::string> commands{};
  std::set<std::string> command_lines{};
  std::set<std::string> hosts{};
  std::set<std::pair<std::string, std::string>> programs{};  // path and build, where that is known
};

// What tells the module's build from others: its build ID, else its size and time. May be empty.
std::string build_of(const Module& module);

// Empty unless it is simulated.
std::string simulated_model(const Report& report);
// The sizes and ways of the caches, where a simulation of them gave the numbers; else empty.
std::string simulated_caches(const Report& report);

// Equal for reports that may be added up.
std::string likeness(const Report& report);

// Reports are in order by rank, run, host, process and thread.
using ReportOrder =
    std::tuple<std::optional<unsigned>, std::string, std::string, int64_t, int64_t, std::string>;
ReportOrder order_of(const Execution& execution);

// Sums reports as they come, so memory grows with distinct addresses, not with files. Reports of
// different events, thresholds, domains, engines models or simulated caches stay apart. The order
// of adding has no effect.
class Merger {
 public:
  Merger();
  Merger(Merger&& other) noexcept;
  ~Merger();

  void add(Report report);
  // Leaves it empty.
  std::vector<Merged> finish();

 private:
  class Sum;
  std::map<std::string, std::unique_ptr<Sum>> sums_;  // by what makes reports alike
};

}  // namespace pskit::psprocess
