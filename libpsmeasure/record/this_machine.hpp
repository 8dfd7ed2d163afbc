#pragma once

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/events/resolver.hpp"
#include "libpsmeasure/plan/planner.hpp"
#include "libpsmeasure/system/core_pmus.hpp"

namespace pskit {

// Answers the planner by trying things on the calling process.
class ThisMachine : public Capabilities {
 public:
  ThisMachine();
  ThisMachine(const ThisMachine&) = delete;
  ThisMachine& operator=(const ThisMachine&) = delete;
  ~ThisMachine() override = default;

  const Machine& machine() override { return machine_; }
  Resolution resolve(const EventRequest& request, Domain domain) override;
  std::string key_of(const std::string& event_name) override;
  std::optional<Obstacle> perf_obstacle() override;
  std::optional<Obstacle> counters_obstacle() override;
  std::optional<Obstacle> kernel_domain_obstacle() override;
  std::optional<Obstacle> kernel_obstacle(const Encoding& encoding, Mode mode) override;
  std::optional<std::string> papi_absence() override;
  bool can_run_together(const std::vector<Encoding>& group) override;
  std::optional<Obstacle> papi_obstacle(const std::vector<std::string>& names,
                                        Domain domain) override;
  const Simulator& simulator() override;
  std::optional<std::string> unsimulated_instructions(const std::string& executable) override;

 private:
  using TriedGroup = std::pair<std::vector<Encoding>, bool>;

  std::optional<Obstacle> probe_counters();

  Machine machine_;
  Resolver resolver_;
  std::vector<CorePmu> pmus_;
  std::optional<Simulator> simulator_;
  bool has_probed_counters_ = false;
  std::optional<Obstacle> counters_obstacle_;
  std::vector<TriedGroup> tried_groups_;  // with whether each ran
};

// `executable` may be empty, for no program.
ProgramFacts examine_program(const std::string& executable);

}  // namespace pskit
