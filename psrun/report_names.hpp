#pragma once

#include <optional>
#include <string>

#include "libpsreport/report.hpp"
#include "psrun/options.hpp"

namespace pskit::psrun {

// Which file each report goes to, by the rules of -o.
class ReportNames {
 public:
  ReportNames(const Options& options, std::optional<unsigned> rank);

  // The one file for all reports, where -o names it.
  const std::optional<std::string>& exact() const { return exact_; }
  std::string of_report(const Execution& execution) const;
  // The second is true where the name may replace a file.
  std::pair<std::string, bool> of_resources(const Execution& execution) const;
  // A shell pattern for the reports of all ranks or processes.
  std::string pattern(const Execution& execution) const;

 private:
  std::string prefix_for(const Execution& execution) const;

  const Options& options_;
  std::string extension_;
  std::string prefix_;
  std::optional<std::string> exact_;
};

// "a.b.xml" and 2 give "a.b.2.xml".
std::string with_number(const std::string& path, unsigned number);

}  // namespace pskit::psrun
