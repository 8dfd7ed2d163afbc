#pragma once

#include <optional>
#include <string>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/output/format.hpp"
#include "libpsreport/model/file_names.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// Which file each report goes to, by the rules of -o.
class ReportNames {
 public:
  ReportNames(std::string output, Format format, Split split, std::optional<unsigned> rank);

  // The one file for all reports, where -o names it.
  const std::optional<std::string>& exact() const { return exact_; }
  std::string of_report(const Execution& execution) const;
  // The second is true where the name may replace a file.
  std::pair<std::string, bool> of_resources(const Execution& execution, bool is_repeated,
                                            bool is_only_report) const;
  // A shell pattern for the reports of all ranks or processes.
  std::string pattern(const Execution& execution) const;

 private:
  Split split_;
  std::string extension_;
  std::string prefix_;
  std::optional<std::string> exact_;
};

}  // namespace pskit
