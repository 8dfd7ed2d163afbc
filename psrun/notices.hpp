#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsmeasure/record/session.hpp"
#include "psrun/report_store.hpp"

namespace pskit::psrun {

// What psrun says on standard error. Each thing is said once, however many runs and processes it
// concerns, and under MPI by rank 0 alone. What asks for no action is left to the report.
class Notices {
 public:
  Notices(const Options& options, const Execution& run);

  bool is_silent() const { return is_silent_; }
  void before_run(const Report& blank);
  // Keeps what is new for the end, so that nothing breaks into the program's own output.
  void remember(const std::vector<TaskReport>& ended);
  void after_runs(const ReportStore& store, const ReportNames& names, const Execution& run);

 private:
  struct Told {
    size_t reports = 0;  // 0 where it was said before the run
    uint64_t amount = 0;
    std::string sentence;
  };

  const Options& options_;
  bool is_silent_;
  std::map<std::string, Told> topics_;
  std::vector<const Told*> waiting_;
};

}  // namespace pskit::psrun
