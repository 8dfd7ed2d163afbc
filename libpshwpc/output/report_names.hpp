#pragma once

#include <optional>
#include <string>

#include "libpshwpc/engines/engine.hpp"
#include "libpshwpc/output/format.hpp"
#include "libpsreport/report.hpp"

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
  std::string prefix_for(const Execution& execution) const;

  Split split_;
  std::string extension_;
  std::string prefix_;
  std::optional<std::string> exact_;
};

// "a.b.xml" and 2 give "a.b.2.xml".
std::string with_number(const std::string& path, unsigned number);

// Pids repeat, above all in containers, so a name that is taken gets a number, from `first_number`
// up. Returns the path.
std::string create_under_free_name(const std::string& name, const std::string& content,
                                   unsigned first_number = 2);

}  // namespace pskit
