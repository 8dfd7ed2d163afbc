#include "libpsmeasure/record/sources/kernel/samplers.hpp"

#include <sys/ioctl.h>

#include <algorithm>

#include "libpsmeasure/system/refusals.hpp"

namespace pskit {

Samplers::Samplers(const std::vector<PlannedEvent>& events, const std::vector<CorePmu>& pmus,
                   pid_t tid, Start start, std::optional<Scope> scope, RingBuffers& rings)
    : events_(events.size()) {
  for (const int cpu : rings.sizes().cpus) {
    if (scope) {
      perf_event_attr tracking = tracking_attr(start, *scope);
      tracking.context_switch = !events.empty() && events.front().records_states;
      trackers_.push_back(require_perf_event(tracking, tid, cpu));
      rings.add(trackers_.back().get(), tid, cpu);
    }
    for (size_t event = 0; event < events.size(); ++event) {
      const std::vector<Term>& terms = events[event].route.terms;
      const uint64_t period_ns =
          events[event].threshold * events[event].route.event.nanoseconds_per_unit();
      const size_t stack_bytes =
          std::min(rings.sizes().stack_bytes(cpu, period_ns), kStackSnapshotBytes);
      events_[event].resize(terms.size());
      for (size_t term = 0; term < terms.size(); ++term) {
        const uint64_t period = period_of(terms[term], events[event].threshold).value();
        for (const Encoding& encoding : encodings_by_core(terms[term].encoding, pmus, cpu)) {
          perf_event_attr attr =
              sampling_attr(encoding, period, start_within(scope, start), scope.value_or(Scope{}));
          attr.inherit = scope.has_value();
          record_callers(attr, events[event].callgraph, stack_bytes);
          if (events[event].data != DataSource::kNotAsked) record_data(attr);
          UniqueFd fd = open_perf_event(attr, tid, cpu);
          if (!fd && errno == ENOENT && pmus.size() > 1) continue;  // not on this kind of core
          if (!fd) fail_to_open(errno, attr, tid);
          if (!scope) fd = out_of_the_way(std::move(fd));
          rings.add(fd.get(), tid, cpu, event);
          events_[event][term].push_back(std::move(fd));
        }
      }
    }
  }
}

// An event that does not start reads as one that never ran, and its report says so.
void Samplers::set_enabled(bool is_enabled) const {
  const auto request = is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
  for (const std::vector<ByCpu>& terms : events_) {
    for (const ByCpu& term : terms) {
      for (const UniqueFd& fd : term) ::ioctl(fd.get(), request, 0);
    }
  }
}

void Samplers::enable_trackers() const {
  for (const UniqueFd& fd : trackers_) enable(fd.get());
}

std::vector<Reading> Samplers::read(size_t event) const {
  std::vector<Reading> by_term;
  for (const ByCpu& term : events_[event]) {
    std::vector<Reading> by_cpu;
    for (const UniqueFd& fd : term) by_cpu.push_back(read_counter(fd.get()));
    by_term.push_back(combine_cores(by_cpu));
  }
  return by_term;
}

size_t Samplers::cpus_used(size_t event) const {
  const auto has_counted = [](const UniqueFd& fd) { return read_counter(fd.get()).value > 0; };
  ptrdiff_t most = 0;
  for (const ByCpu& term : events_[event]) {
    most = std::max(most, std::ranges::count_if(term, has_counted));
  }
  return static_cast<size_t>(most);
}

std::optional<uint64_t> Samplers::lost_samples(size_t event) const {
  uint64_t sum = 0;
  for (const ByCpu& term : events_[event]) {
    const auto lost = records_lost_by(term);
    if (!lost) return std::nullopt;
    sum += *lost;
  }
  return sum;
}

std::optional<uint64_t> Samplers::lost_tracking_records() const {
  return records_lost_by(trackers_);
}

}  // namespace pskit
