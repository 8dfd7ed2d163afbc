#include "libpsmeasure/plan/data_sources.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <algorithm>

namespace pskit {
namespace {

bool is_page_fault(const Term& term) {
  const uint64_t config = term.encoding.config;
  return term.encoding.is_software() &&
         (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
          config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

// The source, and for none, the reason.
std::pair<DataSource, std::string> data_source_of(const PlannedEvent& event, const Plan& plan) {
  const Route& route = event.route;
  if (event.engine == EngineKind::kSimulated) {
    if (!plan.simulator.is_live) return {DataSource::kNone, "callgrind gives no addresses"};
    const auto is_miss = [](const Term& term) { return cache_level_of(term.name) > 0; };
    if (std::ranges::all_of(route.terms, is_miss)) return {DataSource::kSimulator, ""};
    return {DataSource::kNone, "the simulator gives addresses only for cache misses"};
  }
  if (route.event.nanoseconds_per_unit() > 0) return {DataSource::kRegisters, ""};
  if (std::ranges::all_of(route.terms, is_page_fault) || route.event.precision > 0U)
    return {DataSource::kKernel, ""};
  return {DataSource::kNone,
          "only CPU time, page faults, precise events and simulated misses have addresses"};
}

std::optional<std::string> heap_obstacle(const PlanOptions& options, const ProgramFacts& program) {
  if (options.is_attaching) return "the program was running already; start it under psrun";
  if (program.links_sanitizer) return "a sanitizer manages them; measure a build without it";
  const auto obstacle = program.preload_obstacle();
  if (!obstacle) return std::nullopt;
  return fmt::format("the program {}; measure a plain, dynamically linked copy", *obstacle);
}

}  // namespace

void plan_data(const PlanOptions& options, Plan& plan) {
  plan.records_data = true;
  bool has_addresses = false;
  for (PlannedEvent& event : plan.events) {
    const auto [source, why_none] = data_source_of(event, plan);
    const std::string& name = event.route.event.name;
    event.data = source;
    has_addresses = has_addresses || source != DataSource::kNone;
    if (source == DataSource::kNone)
      plan.caveats.add(note(fmt::format("The data of {} is [unknown]: {}.", name, why_none)));
    if (source == DataSource::kRegisters) {
      plan.caveats.add(remark(fmt::format(
          "The data of {} is inferred, from the instruction before each sample and its registers.",
          name)));
    }
  }
  if (!has_addresses) return;
  const auto obstacle = heap_obstacle(options, plan.program);
  plan.follows_heap = !obstacle;
  if (obstacle) plan.caveats.add(note(fmt::format("Heap blocks are [unknown]: {}.", *obstacle)));
}

}  // namespace pskit
