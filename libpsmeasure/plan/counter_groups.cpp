#include "libpsmeasure/plan/counter_groups.hpp"

#include <fmt/format.h>

namespace pskit {
namespace {

// Returns the number of groups. Terms keep their order, so that the parts of a sum of sums, as
// PAPI_FP_OPS is, can share the counters of those.
size_t divide_terms(std::vector<Term>& terms, Capabilities& capabilities) {
  std::vector<Encoding> group;
  group.reserve(terms.size());
  for (const Term& term : terms) group.push_back(term.encoding);
  if (terms.size() == 1 || capabilities.can_run_together(group)) return 1;
  group.clear();
  size_t index = 0;
  for (Term& term : terms) {
    group.push_back(term.encoding);
    if (group.size() > 1 && !capabilities.can_run_together(group)) {
      group = {term.encoding};
      ++index;
    }
    term.group = index;
  }
  return index + 1;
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
