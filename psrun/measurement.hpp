#pragma once

#include <chrono>

#include "libpsmeasure/record/session.hpp"
#include "psrun/notices.hpp"
#include "psrun/report_store.hpp"
#include "psrun/resource_monitor.hpp"
#include "psrun/signals.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// One run, from the subject's start to its reports. It is psrun's only loop, on its only thread.
class Measurement {
 public:
  struct Context {
    const Options& options;
    SignalQueue& signals;
    ReportStore& store;
    Notices& notices;
  };

  // `run` is what is known before the start.
  Measurement(const Context& context, Session& session, Subject& subject, Execution run);

  Progress run();
  bool was_told_to_end() const { return was_told_to_end_; }

 private:
  using Clock = std::chrono::steady_clock;

  void wait();
  void take_signals();
  void do_what_is_due();
  void checkpoint();
  void store(std::vector<TaskReports> ended);
  std::vector<TaskReports> annotated(std::vector<TaskReports> tasks) const;
  Execution execution(const Progress& progress) const;

  Context context_;
  Session& session_;
  Subject& subject_;
  Execution run_;
  std::vector<int> descriptors_;
  std::optional<ResourceMonitor> resources_;
  Clock::time_point started_;
  Clock::time_point next_checkpoint_;
  Clock::time_point earliest_checkpoint_;
  Clock::time_point next_resource_sample_ = Clock::time_point::max();
  bool was_told_to_end_ = false;
};

}  // namespace pskit::psrun
