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

std::vector<ThreadEvents::Way> ThreadEvents::ways_of(const Plan& plan) {
  size_t sampled_terms = 0;
  for (const PlannedEvent& event : plan.events) {
    if (plan.mode == Mode::kProfile) sampled_terms += hardware_terms(event);
  }
  std::vector<Way> ways;
  for (const PlannedEvent& event : plan.events) {
    if (event.engine == EngineKind::kSimulated) {
      ways.push_back(Way::kSimulation);
    } else if (event.engine == EngineKind::kTimer) {
      ways.push_back(Way::kUsage);
    } else if (event.route.terms.empty()) {
      ways.push_back(Way::kOtherComponent);
    } else if (sampled_terms > 1 && hardware_terms(event) > 0) {
      ways.push_back(Way::kSamplersNeedCounters);
    } else {
      ways.push_back(Way::kPerf);
    }
  }
  return ways;
}

std::vector<PlannedEvent> ThreadEvents::events_of(Way way) const {
  std::vector<PlannedEvent> chosen;
  for (size_t i = 0; i < events_.size(); ++i) {
    if (ways_[i] == way) chosen.push_back(events_[i]);
  }
  return chosen;
}

ThreadEvents::ThreadEvents(const Plan& plan, const std::vector<CorePmu>& pmus)
    : events_(plan.events), ways_(ways_of(plan)), layout_(events_of(Way::kPerf), pmus) {
  for (auto way = ways_.begin(); way != ways_.end(); ++way) {
    places_.push_back(static_cast<size_t>(std::count(ways_.begin(), way, *way)));
  }
  for (const CounterLayout::Counter& counter : layout_.counters()) {
    sources_.push_back({counter.encoding, static_cast<uint32_t>(counter.leader)});
  }
  for (const PlannedEvent& event : events_of(Way::kUsage)) {
    sources_.push_back({.encoding = {}, .is_usage = true, .usage = event.route.usage.value()});
  }
  requests_.is_simulated = plan.engine == EngineKind::kSimulated;
  requests_.logs_changes = plan.mode == Mode::kProfile && !requests_.is_simulated;
  requests_.has_two_kinds = pmus.size() > 1;
}

CountOrReason ThreadEvents::count(size_t event, const std::vector<Reading>& readings,
                                  int counter_error) const {
  switch (ways_[event]) {
    case Way::kPerf:
      if (counter_error == 0) return layout_.count(places_[event], readings);
      return fmt::format("a thread could not use its counters: {}{}", errno_text(counter_error),
                         limit_advice(counter_error));
    case Way::kUsage:
      return Count{readings[layout_.counters().size() + places_[event]].value /
                   nanoseconds_in_unit(events_[event].route.event)};
    case Way::kOtherComponent:
      return "only a PAPI event set can count it, and the library starts none";
    case Way::kSamplersNeedCounters:
      return "sampling needs the hardware counters";
    case Way::kSimulation:
      break;
  }
  return "Valgrind wrote no counts for the thread";
}

}  // namespace pskit
