#pragma once

#include <optional>
#include <string>

#include "libpsmeasure/plan/capabilities.hpp"
#include "libpsmeasure/plan/plan.hpp"

namespace pskit {

// What the user asked of the run, apart from the config.
struct PlanOptions {
  std::optional<EngineKind> engine{};
  Fallback fallback = Fallback::kAuto;
  Scope scope{};
  bool is_attaching = false;              // to a running process
  bool is_in_program = false;             // the library, with no psrun
  bool reports_on_signal = false;         // -S
  bool reports_resources = false;         // --resource
  std::optional<std::string> launcher{};  // "under an MPI launcher", or "in a batch job"
  std::optional<CacheGeometry> caches{};  // to simulate, in place of this CPU's
  // Where buffers are to be sized. The library has none for each CPU.
  std::optional<Node> node{};
  // The planner's own, when it plans again without the kernel engine.
  std::optional<Obstacle> lack_of_buffers{};
};

// The planner decides how each event is measured, and by which engine, before anything runs.
//
// It resolves each event to its routes, and takes the first that the machine can measure, or else a
// substitute. If that leaves gaps, it weighs a simulation of the whole config. It notes what the
// chosen engine cannot see of this program, and last fits the buffers to the node.
//
// It is a pure function: it learns of the world only through its arguments, and nothing edits the
// plan afterwards. So --explain, --list and psinv say exactly what a run would do, and tests plan
// for machines that do not exist. Any thread may call it, given a Capabilities of its own.
//
// Throws where the config is wrong on any machine. Where it is right, but cannot be measured on
// this one, the plan holds a refusal.
Plan make_plan(const Config& config, const PlanOptions& options, const ProgramFacts& program,
               Capabilities& capabilities);

}  // namespace pskit
