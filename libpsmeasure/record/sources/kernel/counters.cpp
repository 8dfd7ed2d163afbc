#include "libpsmeasure/record/sources/kernel/counters.hpp"

#include <sys/ioctl.h>

#include <algorithm>

#include "libpsmeasure/system/refusals.hpp"

namespace pskit {
namespace {

// Empty for a kind of core that lacks the event.
UniqueFd open_counter(perf_event_attr& attr, pid_t tid, int cpu, int leader) {
  UniqueFd fd;
  if (leader >= 0) {
    // A member waits for its leader in any case. Were it disabled, x86 would leave it out when it
    // checks that the group fits, and accept one that never runs.
    perf_event_attr member = attr;
    member.disabled = false;
    member.enable_on_exec = false;
    fd = open_perf_event(member, tid, cpu, leader);
  }
  // A term that its group has no room for takes turns by itself.
  if (!fd) fd = open_perf_event(attr, tid, cpu);
  if (!fd && errno != ENOENT) fail_to_open(errno, attr, tid);
  return fd;
}

}  // namespace

std::vector<Reading> Counters::by_counter(const std::vector<Reading>& parts, size_t counters) {
  std::vector<std::vector<Reading>> by_cpu(counters);
  for (size_t i = 0; i < parts.size(); ++i) by_cpu[i % counters].push_back(parts[i]);
  std::vector<Reading> sums(counters);
  std::ranges::transform(by_cpu, sums.begin(), combine_cores);
  return sums;
}

Counters::Counters(const CounterLayout& layout, pid_t tid, Start start, std::optional<Scope> scope,
                   RingBuffers* rings, size_t first_index) {
  const bool is_split = scope && scope->split != Split::kNone;
  for (const int cpu : is_split ? rings->sizes().cpus : std::vector{kAnyCpu}) {
    const size_t first_on_cpu = fds_.size();
    for (const CounterLayout::Counter& counter : layout.counters()) {
      perf_event_attr attr = counting_attr(counter.encoding, start_within(scope, start));
      if (scope) inherit(attr, *scope);
      if (is_split) stamp_records(attr);
      attr.inherit_stat = is_split;
      if (is_split) attr.read_format |= kReadLostRecords;
      const size_t leader = first_on_cpu + counter.leader;
      UniqueFd fd = open_counter(attr, tid, cpu, leader < fds_.size() ? fds_[leader].get() : -1);
      if (fd && is_split) rings->add_counter(fd.get(), tid, cpu, first_index + fds_.size());
      fds_.push_back(std::move(fd));
    }
  }
  set_aside_.resize(fds_.size());
}

size_t Counters::open_parts() const {
  return static_cast<size_t>(std::ranges::count(fds_, true, &UniqueFd::operator bool));
}

void Counters::set_enabled(bool is_enabled) const {
  for (const UniqueFd& fd : fds_) {
    if (fd) ::ioctl(fd.get(), is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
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
