#pragma once

#include <set>
#include <string>
#include <vector>

#include "libpsmeasure/record/session.hpp"
#include "psrun/report_store.hpp"

namespace pskit::psrun {

// What psrun says on standard error. Each sentence is said once, and under MPI by rank 0 alone.
class Notices {
 public:
  Notices(const Options& options, const Execution& run);

  bool is_silent() const { return is_silent_; }
  void before_run(const Report& blank);
  // Keeps what is new for the end, so that nothing breaks into the program's own output.
  void remember(const std::vector<TaskReport>& ended);
  void after_runs(const ReportStore& store, const ReportNames& names, const Execution& run);

 private:
  bool is_new(const std::string& line) { return said_.insert(line).second; }

  const Options& options_;
  bool is_silent_;
  std::set<std::string> said_;
  std::vector<std::string> waiting_;
};

}  // namespace pskit::psrun
