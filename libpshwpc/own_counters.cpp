#include "libpshwpc/own_counters.hpp"

#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <map>

#include "libpsmeasure/record/sources/simulated/client_requests.hpp"
#include "libpsmeasure/system/perf_event.hpp"

namespace pskit::api {
namespace {

// A group's reading starts with its size and its two times.
constexpr size_t kGroupFields = 3;

UniqueFd open_counter(const Encoding& encoding, int leader) {
  perf_event_attr attr = counting_attr(encoding, leader < 0 ? Start::kWhenEnabled : Start::kNow);
  attr.read_format |= PERF_FORMAT_GROUP;
#ifdef __aarch64__
  // Arm lets user code read only the events that ask for it.
  constexpr uint64_t kUserAccess = 2;
  perf_event_attr readable = attr;
  readable.config1 |= kUserAccess;
  if (!encoding.is_software()) {
    if (UniqueFd fd = open_perf_event(readable, 0, -1, leader))
      return out_of_the_way(std::move(fd));
  }
#endif
  return out_of_the_way(open_perf_event(attr, 0, -1, leader));
}

uint64_t usage_value(Usage usage, const rusage& used) {
  timespec time{};
  switch (usage) {
    case Usage::kCpuTime:
    case Usage::kWallTime:
      ::clock_gettime(usage == Usage::kCpuTime ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
      return static_cast<uint64_t>(time.tv_sec * 1000000000 + time.tv_nsec);
    case Usage::kUserTime:
      return static_cast<uint64_t>(used.ru_utime.tv_sec * 1000000000 +
                                   used.ru_utime.tv_usec * 1000);
    case Usage::kFaults:
      return static_cast<uint64_t>(used.ru_minflt + used.ru_majflt);
    case Usage::kMinorFaults:
      return static_cast<uint64_t>(used.ru_minflt);
    case Usage::kMajorFaults:
      return static_cast<uint64_t>(used.ru_majflt);
    case Usage::kContextSwitches:
      break;
  }
  return static_cast<uint64_t>(used.ru_nvcsw + used.ru_nivcsw);
}

}  // namespace

OwnCounters::OwnCounters(std::span<const layout::Counter> counters, bool has_two_kinds_of_core)
    : counters_(counters.begin(), counters.end()), buffer_(kGroupFields + counters.size()) {
  std::vector<size_t> software;
  std::vector<size_t> hardware;
  for (size_t i = 0; i < counters.size(); ++i) {
    const layout::Counter& counter = counters[i];
    if (counter.is_usage) {
      usage_counters_.push_back(i);
      needs_rusage_ |= counter.usage != Usage::kCpuTime && counter.usage != Usage::kWallTime;
    } else {
      (counter.encoding.is_software() ? software : hardware).push_back(i);
    }
  }
  if (!software.empty()) error_ = open_group(software);
  if (!hardware.empty() && error_ == 0) open_hardware(hardware, has_two_kinds_of_core);
  if (error_ != 0) close();
}

// Returns an errno, or 0.
int OwnCounters::open_group(const std::vector<size_t>& counters) {
  CounterGroup group;
  // The simulator does not know the instructions that read a counter.
  group.has_pages = !counters_[counters.front()].encoding.is_software() && !is_being_simulated();
  for (const size_t counter : counters) {
    UniqueFd fd = open_counter(counters_[counter].encoding,
                               group.members.empty() ? -1 : group.members.front().fd.get());
    if (!fd) return errno;
    Member& member = group.members.emplace_back(Member{counter, std::move(fd), nullptr});
    if (!group.has_pages) continue;
    member.page = map_perf_memory(member.fd.get(), 0);
    group.has_pages = member.page != nullptr;
  }
  if (::ioctl(group.members.front().fd.get(), PERF_EVENT_IOC_ENABLE, 0) != 0) return errno;
  groups_.push_back(std::move(group));
  return 0;
}

void OwnCounters::open_hardware(const std::vector<size_t>& hardware, bool has_two_kinds_of_core) {
  if (!has_two_kinds_of_core && open_group(hardware) == 0) {
    if (is_running(groups_.back())) {
      times_ = Times::kOnlyTheirRatio;
      return;
    }
    // Others hold some of the counters, and so large a group might wait for ever.
    groups_.pop_back();
  }
  std::map<uint32_t, std::vector<size_t>> by_leader;
  for (const size_t counter : hardware) by_leader[counters_[counter].leader].push_back(counter);
  for (const auto& [leader, counters] : by_leader) {
    if (open_group(counters) == 0) continue;
    for (const size_t counter : counters) {
      const int error = open_group({counter});
      const bool is_missing_on_this_core = error == ENOENT && has_two_kinds_of_core;
      if (error != 0 && !is_missing_on_this_core) error_ = error;
    }
  }
}

bool OwnCounters::is_running(CounterGroup& group) {
  std::vector<Reading> readings(counters_.size());
  read_from_kernel(group, readings.data());
  return readings[group.members.front().counter].running > 0;
}

void OwnCounters::read(Reading* readings) noexcept {
  for (CounterGroup& group : groups_) {
    if (error_ != 0) break;
    if (!group.has_pages || !read_pages(group, readings)) read_from_kernel(group, readings);
  }
  if (!usage_counters_.empty()) read_usage(readings);
}

bool OwnCounters::read_pages(CounterGroup& group, Reading* readings) const noexcept {
  const Member& leader = group.members.front();
  const auto first = read_user_page(*leader.page, times_);
  if (!first) return false;
  // Where the page's times stand still, a region must not look as if it had no counter.
  if (leader.page->cap_user_time == 0) ++group.untimed_reads;
  for (const Member& member : group.members) {
    const auto own = &member == &leader ? first : read_user_page(*member.page, Times::kUnwanted);
    if (!own) return false;
    readings[member.counter] = {own->value, first->enabled + group.untimed_reads,
                                first->running + group.untimed_reads};
  }
  return true;
}

void OwnCounters::read_from_kernel(CounterGroup& group, Reading* readings) noexcept {
  const size_t bytes = (kGroupFields + group.members.size()) * sizeof(uint64_t);
  const int programs_errno = errno;
  // libc's read is a point at which the thread could be cancelled.
  const long got = ::syscall(SYS_read, group.members.front().fd.get(), buffer_.data(), bytes);
  if (got != static_cast<long>(bytes) || buffer_[0] != group.members.size()) {
    // The program has closed our descriptors, and their numbers may be its own by now.
    error_ = EBADF;
    errno = programs_errno;
    for (CounterGroup& each : groups_) {
      for (Member& member : each.members) member.fd.release();
    }
    return;
  }
  const uint64_t* value = &buffer_[kGroupFields];
  for (const Member& member : group.members) {
    readings[member.counter] = {*value++, buffer_[1] + group.untimed_reads,
                                buffer_[2] + group.untimed_reads};
  }
}

void OwnCounters::read_usage(Reading* readings) const noexcept {
  rusage used{};
  if (needs_rusage_) ::getrusage(RUSAGE_THREAD, &used);
  for (const size_t counter : usage_counters_) {
    readings[counter].value = usage_value(counters_[counter].usage, used);
  }
}

}  // namespace pskit::api
