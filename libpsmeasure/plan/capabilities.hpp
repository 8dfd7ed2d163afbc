#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/config/config.hpp"
#include "libpsmeasure/plan/events/route.hpp"
#include "libpsmeasure/plan/simulator.hpp"

namespace pskit {

// All that the planner may ask about a machine. It asks only what the config makes it need, so a
// run that counts page faults never starts PAPI. Tests answer from tables.
class Capabilities {
 public:
  virtual ~Capabilities() = default;

  virtual const Machine& machine() = 0;
  // Throws where the name is no event anywhere.
  virtual Resolution resolve(const EventRequest& request, Domain domain) = 0;
  // Equal for all spellings of one event.
  virtual std::string key_of(const std::string& event_name) = 0;

  // Each returns nothing where the thing works.
  virtual std::optional<Obstacle> perf_obstacle() = 0;      // perf_event_open itself
  virtual std::optional<Obstacle> counters_obstacle() = 0;  // any hardware counter at all
  virtual std::optional<Obstacle> kernel_domain_obstacle() = 0;
  virtual std::optional<Obstacle> kernel_obstacle(const Encoding& encoding, Mode mode) = 0;
  virtual std::optional<std::string> papi_absence() = 0;  // its library
  // Whether the counters that are free can run these all at once. Each can run alone.
  virtual bool can_run_together(const std::vector<Encoding>& group) = 0;
  // Counting these events, all at once, in another process.
  virtual std::optional<Obstacle> papi_obstacle(const std::vector<std::string>& names,
                                                Domain domain) = 0;

  virtual const Simulator& simulator() = 0;
  // The instruction set, such as "AVX-512", that this executable was built for and the simulator
  // lacks. It reads all of the debug information, so it is asked only where it decides something.
  virtual std::optional<std::string> unsimulated_instructions(const std::string& executable) = 0;
};

}  // namespace pskit
