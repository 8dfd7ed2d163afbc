#include "libpsmeasure/record/sources/kernel/trials.hpp"

#include <sched.h>

#include <algorithm>

#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"

namespace pskit {
namespace {

constexpr uint64_t kTrialPeriod = 1000000000;
// Groups that take turns change at each tick, which is 10 ms at the slowest.
constexpr uint64_t kLongestWaitNs = 50000000;

UniqueFd open_for_trial(perf_event_attr& attr, int leader = -1) {
  UniqueFd fd = open_perf_event(attr, 0, -1, leader);
  // That is this process's trouble, and no reason to measure in another way.
  if (!fd && errno == EMFILE) fail_to_open(errno, attr, 0);
  return fd;
}

// `cpus` are those that have the PMU; none for all.
bool runs_on(const std::vector<Encoding>& group, const std::vector<int>& cpus) {
  std::vector<UniqueFd> fds;
  for (const Encoding& encoding : group) {
    perf_event_attr attr = counting_attr(encoding, fds.empty() ? Start::kWhenEnabled : Start::kNow);
    UniqueFd fd = open_for_trial(attr, fds.empty() ? -1 : fds.front().get());
    if (!fd && errno != ENOENT) return false;
    if (fd) fds.push_back(std::move(fd));
  }
  if (fds.empty()) return true;
  enable(fds.front().get());
  for (;;) {
    // From another kind of core, nothing more can be learnt.
    if (!cpus.empty() && std::ranges::count(cpus, ::sched_getcpu()) == 0) return true;
    const Reading reading = read_counter(fds.front().get());
    if (reading.running > 0 || reading.enabled == 0) return true;
    if (reading.enabled > kLongestWaitNs) return false;
  }
}

}  // namespace

std::optional<Obstacle> opening_obstacle(const Encoding& encoding, Mode mode,
                                         const std::vector<CorePmu>& pmus) {
  if (encoding.precise_ip > 0 && !checks_precision(pmus))
    return Obstacle{"this CPU has no precise sampling"};
  std::optional<Obstacle> obstacle = Obstacle{"no kind of core on this CPU counts it"};
  for (const Encoding& own : encodings_by_core(encoding, pmus)) {
    perf_event_attr attr = mode == Mode::kProfile
                               ? sampling_attr(own, kTrialPeriod, Start::kWhenEnabled, {})
                               : counting_attr(own, Start::kWhenEnabled);
    if (open_for_trial(attr)) {
      obstacle.reset();
      continue;
    }
    const int error = errno;
    const Obstacle refusal = explain_refusal(error, attr, current_permissions());
    if (error != ENOENT) return refusal;
    if (obstacle) obstacle = refusal;
  }
  return obstacle;
}

bool group_runs(const std::vector<Encoding>& group, const std::vector<CorePmu>& pmus) {
  if (pmus.size() < 2) return runs_on(group, {});
  return std::ranges::all_of(pmus, [&](const CorePmu& pmu) {
    std::vector<Encoding> own;
    for (const Encoding& encoding : group) {
      if (const auto found = encoding_on(pmu, encoding)) own.push_back(*found);
    }
    return runs_on(own, pmu.cpus);
  });
}

}  // namespace pskit
