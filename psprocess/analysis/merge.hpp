#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// The sum of reports that measured the same thing in the same way.
struct Merged {
  Report report;  // its execution is that of the first in order, with the times of all
  size_t reports = 0;
  size_t runs = 0;
  std::vector<std::string> commands;
  std::vector<std::string> hosts;
  size_t command_lines = 0;  // distinct ones
};

// Equal for reports that may be added up.
std::string likeness(const Report& report);
// By rank, run, host, process and thread.
bool comes_before(const Execution& a, const Execution& b);

// Sums reports as they come, so memory grows with distinct addresses, not with files. Reports of
// different events, thresholds, domains or engines stay apart. The order of adding has no effect.
class Merger {
 public:
  Merger();
  Merger(Merger&& other) noexcept;
  ~Merger();

  void add(Report report);
  std::vector<Merged> finish() const;

 private:
  class Sum;
  std::map<std::string, std::unique_ptr<Sum>> sums_;  // by what makes reports alike
};

}  // namespace pskit::psprocess
