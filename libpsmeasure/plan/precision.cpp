#include "libpsmeasure/plan/precision.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "libpsreport/metrics/event_name.hpp"

namespace pskit {
namespace {

// Levels 2 and 3 both have no skid. Intel gives the last on a single counter, and lengthens its
// period to this.
constexpr uint64_t kShortestPeriodAtHighest = 128;

bool opens_at(unsigned level, Route& route, Capabilities& capabilities) {
  for (Term& term : route.terms) term.encoding.precise_ip = static_cast<uint8_t>(level);
  return std::ranges::none_of(route.terms, [&](const Term& term) {
    return level > 0 && capabilities.kernel_obstacle(term.encoding, Mode::kProfile);
  });
}

// From Ice Lake on, any event opens as precise. But only cycles, and the events that are counted as
// an instruction retires, have an instruction to name. Those have the codes from 0xc0 up.
bool is_tied_to_an_instruction_on_intel(const Term& term) {
  const Encoding& encoding = term.encoding;
  if (encoding.type == PERF_TYPE_HARDWARE) {
    return encoding.config != PERF_COUNT_HW_CACHE_REFERENCES &&
           encoding.config != PERF_COUNT_HW_CACHE_MISSES;
  }
  if (encoding.type == PERF_TYPE_HW_CACHE) {
    return encoding.config >> 16U == PERF_COUNT_HW_CACHE_RESULT_ACCESS &&
           (encoding.config & 0xffU) == PERF_COUNT_HW_CACHE_L1D;
  }
  const uint64_t code = encoding.config & 0xffU;
  return code == 0 || code == 0x3c || (code >= 0xc0 && code < 0xf0);
}

std::optional<std::string> why_skid_is_unbounded(const Route& route, const Machine& machine) {
  if (route.most_precision == 0U) return "its name asks for no precision";
  if (route.event.precision == 0U) return "this machine cannot sample it precisely";
  if (machine.vendor != "Intel" ||
      std::ranges::all_of(route.terms, is_tied_to_an_instruction_on_intel))
    return std::nullopt;
  return "the CPU does not tie that event to an instruction";
}

}  // namespace

std::optional<Obstacle> choose_precision(Route& route, uint64_t threshold, bool is_alone,
                                         Capabilities& capabilities) {
  const bool suits_highest = period_of(route.terms.front(), threshold) >= kShortestPeriodAtHighest;
  unsigned level = route.most_precision.value_or(
      is_alone && route.terms.size() == 1 ? kHighestPrecision : kHighestPrecision - 1);
  if (level == kHighestPrecision && !suits_highest) {
    if (route.least_precision == level) {
      return Obstacle{fmt::format("precise level 3 needs a threshold of at least {}",
                                  kShortestPeriodAtHighest)};
    }
    --level;
  }
  while (!opens_at(level, route, capabilities)) --level;
  if (level < route.least_precision) {
    return Obstacle{level == 0 ? "this machine cannot sample it precisely"
                               : fmt::format("its precise level here is {} at most", level),
                    "leave out the p's, and get the highest level that there is"};
  }
  route.event.precision = level;
  return std::nullopt;
}

void note_skid(const Machine& machine, Plan& plan) {
  for (const PlannedEvent& event : plan.events) {
    const Event& sampled = event.route.event;
    if (!sampled.precision) continue;
    if (auto reason = why_skid_is_unbounded(event.route, machine))
      plan.caveats.add({CaveatKind::kSkid, sampled.name, 0, std::move(*reason)});
    if (sampled.precision > 0U && event.callgraph != Callgraph::kNone) {
      plan.caveats.add(
          note("A precise sample's stack is taken a moment after its address, so the callers of a "
               "function that was about to return may be wrong or missing."));
    }
  }
}

}  // namespace pskit
