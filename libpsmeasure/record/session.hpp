#pragma once

#include <array>
#include <memory>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/output/reports.hpp"
#include "libpsmeasure/record/sources/regions/clients.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit {

// The report of the whole run, or of one task.
struct TaskReport {
  std::optional<Task> task;
  Report report;
};

// A task, or the whole run, at one moment. It is quick to take, and slow to turn into reports.
struct TaskSnapshot {
  Results results;
  Execution run;
  Clients::Threads clients;
  bool has_ended = false;
};

// Runs the sources of one plan together, and turns their results into reports. One thread uses it,
// while one other may be in report_of(), which has to return before the last collect().
class Session {
 public:
  Session(const Config& config, const Plan& plan);

  void prepare(Launch& launch);
  void attach(const Target& target);
  void begin_part(uint64_t time);
  void end_part(uint64_t time);
  std::vector<int> descriptors() const;
  std::optional<std::chrono::microseconds> interval() const;
  void service();
  bool is_simulated() const { return plan_.engine == EngineKind::kSimulated; }
  std::string progress() { return sources_.front()->progress(); }

  // `run` describes the whole run; each task's report differs from it where the task does.
  std::vector<TaskSnapshot> take_ended(const Execution& run);
  std::vector<TaskSnapshot> collect(const Execution& run, const RunState& state);
  TaskReport report_of(TaskSnapshot snapshot) const;

 private:
  TaskSnapshot snapshot_of(Results results, const Execution& run, bool has_ended);

  void preload_heap_agent(Launch& launch);

  const Plan& plan_;
  bool has_begun_ = !plan_.scope.starts_late;
  Report blank_;
  Clients clients_;
  std::vector<std::unique_ptr<Source>> sources_;
  std::array<UniqueFd, 2> agent_files_;
};

}  // namespace pskit
