#include "libpshwpc/engines/kernel/counters.hpp"

#include <algorithm>

#include "libpshwpc/engines/kernel/refusals.hpp"

namespace pskit {

Counters::Counters(const CounterLayout& layout, pid_t tid, Start start, Scope scope,
                   RecordStream& stream, size_t first_index)
    : set_aside_(layout.counters().size()) {
  for (const CounterLayout::Counter& counter : layout.counters()) {
    perf_event_attr attr = counting_attr(counter.encoding, start);
    inherit(attr, scope);
    if (scope.split != Split::kNone) {
      stamp_records(attr);
      attr.inherit_stat = true;
    }
    UniqueFd fd;
    if (counter.leader < fds_.size())
      fd = open_perf_event(attr, tid, -1, fds_[counter.leader].get());
    // A group with more terms than the CPU has counters is refused; its terms then take turns.
    if (!fd) fd = open_perf_event(attr, tid, -1);
    const bool is_missing_on_this_core = !fd && errno == ENOENT;
    if (!fd && !is_missing_on_this_core) fail_to_open(errno, attr, tid);
    if (fd && scope.split != Split::kNone) stream.add(fd.get(), tid, -1, first_index + fds_.size());
    fds_.push_back(std::move(fd));
  }
}

void Counters::enable_all() const {
  for (const UniqueFd& fd : fds_) {
    if (fd) enable(fd.get());
  }
}

std::vector<Reading> Counters::read() const {
  const auto less = [](uint64_t total, uint64_t part) { return total - std::min(total, part); };
  std::vector<Reading> readings;
  for (size_t i = 0; i < fds_.size(); ++i) {
    const Reading total = read_counter(fds_[i].get());
    const Reading& part = set_aside_[i];
    readings.push_back({less(total.value, part.value), less(total.enabled, part.enabled),
                        less(total.running, part.running)});
  }
  return readings;
}

}  // namespace pskit
