#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"

#include <algorithm>
#include <cmath>

namespace pskit {
namespace {

// The times of several counters are read a moment apart, so they do not add up exactly.
constexpr double kWholeRun = 0.999;

}  // namespace

void add_to(std::vector<Reading>& sums, const std::vector<Reading>& readings) {
  for (size_t i = 0; i < sums.size(); ++i) sums[i] += readings[i];
}

Reading combine_cores(const std::vector<Reading>& readings) {
  Reading sum;
  for (const Reading& reading : readings) {
    sum.value += reading.value;
    sum.running += reading.running;
    sum.enabled = std::max(sum.enabled, reading.enabled);
  }
  const bool is_whole =
      static_cast<double>(sum.running) >= kWholeRun * static_cast<double>(sum.enabled);
  if (readings.size() > 1 && is_whole) sum.enabled = sum.running;
  return sum;
}

CountOrReason count_of(const std::vector<Term>& terms, const std::vector<Reading>& readings) {
  long double sum = 0;
  double fraction = 1;
  for (size_t i = 0; i < terms.size(); ++i) {
    const Reading& reading = readings[i];
    if (reading.enabled == 0) return "its counter never started";
    if (reading.running == 0) {
      return "it never had a turn on the counters; run for longer, or count fewer events";
    }
    // Software events wait for no counter.
    const long double share =
        terms[i].encoding.is_software()
            ? 1
            : std::min(1.0L, static_cast<long double>(reading.running) / reading.enabled);
    sum += terms[i].weight * static_cast<long double>(reading.value) / share;
    fraction = std::min(fraction, static_cast<double>(share));
  }
  if (sum < 0) return "it is a difference of counters, and came out negative";
  return Count{static_cast<uint64_t>(std::roundl(sum)), fraction};
}

CounterLayout::CounterLayout(const std::vector<PlannedEvent>& events,
                             const std::vector<CorePmu>& pmus) {
  struct Wanted {
    size_t event;
    size_t first_term;
    std::vector<Term> terms;
  };
  std::vector<Wanted> wanted;
  for (size_t event = 0; event < events.size(); ++event) {
    const std::vector<Term>& terms = events[event].route.terms;
    placements_.push_back({terms, std::vector<size_t>(terms.size())});
    for (size_t i = 0; i < terms.size(); ++i) {
      if (i == 0 || terms[i].group != terms[i - 1].group) wanted.push_back({event, i, {}});
      wanted.back().terms.push_back(terms[i]);
    }
  }
  std::ranges::stable_sort(wanted, std::greater(),
                           [](const Wanted& group) { return group.terms.size(); });
  for (const auto& [event, first_term, terms] : wanted) {
    const size_t group = group_for(terms, pmus);
    for (size_t i = 0; i < terms.size(); ++i) placements_[event].groups[first_term + i] = group;
  }
}

size_t CounterLayout::group_for(const std::vector<Term>& terms, const std::vector<CorePmu>& pmus) {
  for (size_t i = 0; i < groups_.size(); ++i) {
    const auto is_held = [&](const Term& term) {
      return std::ranges::count(groups_[i].terms, term.encoding) > 0;
    };
    if (std::ranges::all_of(terms, is_held)) return i;
  }
  CounterGroup& group = groups_.emplace_back();
  for (const Term& term : terms) {
    group.terms.push_back(term.encoding);
    std::vector<size_t>& own = group.counters.emplace_back();
    const std::vector<Encoding> encodings = encodings_by_core(term.encoding, pmus);
    for (const Encoding& encoding : encodings) {
      own.push_back(counters_.size());
      const std::vector<size_t>& leaders = group.counters.front();
      const bool has_leader = &own != &leaders && leaders.size() == encodings.size();
      counters_.push_back({encoding, has_leader ? leaders[own.size() - 1] : own.back()});
    }
  }
  return groups_.size() - 1;
}

const std::vector<size_t>& CounterLayout::counters_of(const Placement& placement,
                                                      size_t term) const {
  const CounterGroup& group = groups_[placement.groups[term]];
  const auto place = std::ranges::find(group.terms, placement.terms[term].encoding);
  return group.counters[static_cast<size_t>(place - group.terms.begin())];
}

uint64_t CounterLayout::last_period(size_t event, uint64_t threshold, size_t counter,
                                    uint64_t value) const {
  const Placement& placement = placements_[event];
  for (size_t term = 0; term < placement.terms.size(); ++term) {
    if (std::ranges::count(counters_of(placement, term), counter) == 0) continue;
    const uint64_t period = period_of(placement.terms[term], threshold).value();
    return value % period * (threshold / period);
  }
  return 0;
}

CountOrReason CounterLayout::count(size_t event, const std::vector<Reading>& readings) const {
  const Placement& placement = placements_[event];
  std::vector<Reading> by_term;
  for (size_t term = 0; term < placement.terms.size(); ++term) {
    std::vector<Reading> by_core;
    for (const size_t counter : counters_of(placement, term)) by_core.push_back(readings[counter]);
    by_term.push_back(combine_cores(by_core));
  }
  return count_of(placement.terms, by_term);
}

}  // namespace pskit
