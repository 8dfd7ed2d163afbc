#pragma once

#include <chrono>
#include <future>

#include "libpsmeasure/record/session.hpp"
#include "psrun/measured_part.hpp"
#include "psrun/notices.hpp"
#include "psrun/progress_title.hpp"
#include "psrun/report_store.hpp"
#include "psrun/resource_monitor.hpp"
#include "psrun/signals.hpp"
#include "psrun/subject.hpp"

namespace pskit::psrun {

// One run, from the subject's start to its reports. It is psrun's only loop.
//
// The loop must keep draining the sources, or samples are lost. So while the program runs, the loop
// only takes snapshots, and a second thread turns them into reports and writes them. There is at
// most one such thread, and the store and the notices are its alone for as long as it lasts. It
// inherits psrun's mask, which blocks every signal, and is gone before psrun forks the next run.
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
  void show_progress();
  bool is_writing();
  void start_writing();
  void store(std::vector<TaskSnapshot> ended);
  std::vector<TaskReport> reports_of(std::vector<TaskSnapshot> snapshots) const;
  Execution execution(const Progress& progress) const;

  Context context_;
  Session& session_;
  Subject& subject_;
  Execution run_;
  MeasuredPart part_{context_.options, session_, subject_};
  std::vector<int> descriptors_;
  std::optional<ResourceMonitor> resources_;
  Clock::time_point started_;
  Clock::time_point next_checkpoint_;
  Clock::time_point earliest_checkpoint_;
  Clock::time_point next_resource_sample_ = Clock::time_point::max();
  Clock::time_point next_progress_ = Clock::time_point::max();
  ProgressTitle title_;
  bool was_told_to_end_ = false;
  std::vector<TaskSnapshot> ended_;  // they wait for the writing thread
  struct {
    std::vector<TaskSnapshot> ended;
    std::optional<std::vector<TaskSnapshot>> open;  // for a checkpoint
  } to_write_;                                      // the writing thread's
  std::future<void> writing_;  // last, so that it is waited for before the rest is destroyed
};

}  // namespace pskit::psrun
