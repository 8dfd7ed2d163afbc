#pragma once

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/events/resolver.hpp"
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
  std::optional<Obstacle> papi_obstacle(const std::vector<std::string>& names,
                                        Domain domain) override;
  std::optional<Obstacle> simulator_obstacle() override;

 private:
  std::optional<Obstacle> probe_counters();

  Machine machine_;
  Resolver resolver_;
  std::vector<CorePmu> pmus_;
  bool has_probed_counters_ = false;
  std::optional<Obstacle> counters_obstacle_;
};

}  // namespace pskit
