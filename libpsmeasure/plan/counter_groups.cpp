#include "libpsmeasure/plan/counter_groups.hpp"

#include <fmt/format.h>

#include <utility>

namespace pskit {
namespace {

bool can_run_in_groups_of(size_t size, const std::vector<Term>& terms, Capabilities& capabilities) {
  std::vector<Encoding> group;
  for (const Term& term : terms) {
    group.push_back(term.encoding);
    if (group.size() < size && &term != &terms.back()) continue;
    if (!capabilities.can_run_together(std::exchange(group, {}))) return false;
  }
  return true;
}

// Returns the number of groups. They are even, and the terms keep their order, so that the halves
// of PAPI_FP_OPS can share the counters of PAPI_DP_OPS and PAPI_SP_OPS.
size_t divide_terms(std::vector<Term>& terms, Capabilities& capabilities) {
  size_t size = terms.size();
  for (size_t groups = 2; size > 1 && !can_run_in_groups_of(size, terms, capabilities); ++groups)
    size = (terms.size() + groups - 1) / groups;
  for (size_t i = 0; i < terms.size(); ++i) terms[i].group = i / size;
  return terms.back().group + 1;
}

}  // namespace

void split_counter_groups(Capabilities& capabilities, Plan& plan) {
  for (PlannedEvent& event : plan.events) {
    Route& route = event.route;
    if (plan.mode != Mode::kCount || event.engine != EngineKind::kKernel || !route.uses_counters())
      continue;
    const size_t groups = divide_terms(route.terms, capabilities);
    if (groups == 1) continue;
    plan.caveats.add(note(fmt::format(
        "{}: too few counters are free for its {} terms, so they take turns in {} groups.",
        route.event.name, route.terms.size(), groups)));
  }
}

}  // namespace pskit
