#include "libpsmeasure/record/sources/regions/thread_events.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace pskit {
namespace {

size_t hardware_terms(const PlannedEvent& event) {
  return static_cast<size_t>(std::ranges::count_if(
      event.route.terms, [](const Term& term) { return !term.encoding.is_software(); }));
}

}  // namespace

std::vector<ThreadEvents::Counting> ThreadEvents::countings_of(const Plan& plan) {
  size_t sampled_terms = 0;
  for (const PlannedEvent& event : plan.events) {
    if (plan.mode == Mode::kProfile) sampled_terms += hardware_terms(event);
  }
  std::vector<Counting> countings;
  for (const PlannedEvent& event : plan.events) {
    if (event.engine == EngineKind::kSimulated) {
      countings.push_back(Counting::kSimulation);
    } else if (event.engine == EngineKind::kTimer || event.records_states) {
      countings.push_back(Counting::kUsage);
    } else if (event.route.terms.empty()) {
      countings.push_back(Counting::kOtherComponent);
    } else if (sampled_terms > 1 && hardware_terms(event) > 0) {
      countings.push_back(Counting::kSamplersNeedCounters);
    } else {
      countings.push_back(Counting::kPerf);
    }
  }
  return countings;
}

std::vector<PlannedEvent> ThreadEvents::events_of(Counting counting) const {
  std::vector<PlannedEvent> chosen;
  for (size_t i = 0; i < events_.size(); ++i) {
    if (countings_[i] == counting) chosen.push_back(events_[i]);
  }
  return chosen;
}

ThreadEvents::ThreadEvents(const Plan& plan, const std::vector<CorePmu>& pmus)
    : events_(plan.events),
      simulator_(plan.simulator.name),
      countings_(countings_of(plan)),
      layout_(events_of(Counting::kPerf), pmus) {
  for (auto counting = countings_.begin(); counting != countings_.end(); ++counting) {
    places_.push_back(static_cast<size_t>(std::count(countings_.begin(), counting, *counting)));
  }
  for (const CounterLayout::Counter& counter : layout_.counters()) {
    counters_.push_back({counter.encoding, static_cast<uint32_t>(counter.leader)});
  }
  for (const PlannedEvent& event : events_of(Counting::kUsage)) {
    counters_.push_back({.encoding = {}, .is_usage = true, .usage = event.route.usage.value()});
  }
  requests_.is_simulated = plan.engine == EngineKind::kSimulated;
  requests_.logs_changes = plan.mode == Mode::kProfile && !requests_.is_simulated;
  requests_.has_two_kinds = pmus.size() > 1;
}

CountOrReason ThreadEvents::count(size_t event, const std::vector<Reading>& readings,
                                  int counter_error) const {
  switch (countings_[event]) {
    case Counting::kPerf:
      if (counter_error == 0) return layout_.count(places_[event], readings);
      return fmt::format("a thread could not use its counters: {}{}", errno_text(counter_error),
                         limit_advice(counter_error));
    case Counting::kUsage:
      return Count{readings[layout_.counters().size() + places_[event]].value /
                   nanoseconds_in_unit(events_[event].route.event)};
    case Counting::kOtherComponent:
      return "only a PAPI event set can count it, and the library starts none";
    case Counting::kSamplersNeedCounters:
      return "sampling needs the hardware counters";
    case Counting::kSimulation:
      break;
  }
  return simulator_ + " wrote no counts for the thread";
}

}  // namespace pskit
