#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"

namespace pskit {

struct PlanOptions {
  std::optional<EngineKind> engine;
  Fallback fallback = Fallback::kAuto;
  // Why the run cannot be shared out among engines, nor given to PAPI: "-f is given".
  std::optional<std::string> needs_one_engine;
  bool is_attaching = false;  // to a running process, which only the kernel engine can do
  // Why `auto` must not choose to simulate this run: "in a batch job".
  std::function<std::optional<std::string>()> simulation_veto;
};

// A pure function of its arguments. Throws where the config is wrong on any machine; where it is
// right but cannot be measured on this one, the plan holds a refusal.
Plan make_plan(const Config& config, const PlanOptions& options, Capabilities& capabilities);

}  // namespace pskit
