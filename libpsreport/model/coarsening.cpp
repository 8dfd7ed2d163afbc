#include "libpsreport/model/coarsening.hpp"

#include <algorithm>
#include <utility>

#include "libpsreport/model/profile_algebra.hpp"
#include "libpsreport/model/slicing.hpp"

namespace pskit {
namespace {

// Of the process that stands for several; with a process's key, of the thread that does.
constexpr TaskKey kCoarsenedKey = TaskKey{1} << 63U;

uint64_t weight_of(const Profile& profile, SampleId sample) {
  uint64_t weight = 0;
  for (size_t i = 0; i < profile.columns.size(); ++i) weight += profile.value(sample, i);
  return weight;
}

// About what a report needs to name the thread, and its process unless that is among `named`.
size_t label_bytes_of(const Profile& profile, TaskKey thread, std::set<TaskKey>& named) {
  constexpr size_t kMarkup = 120;
  const auto found = profile.threads.find(thread);
  if (found == profile.threads.end()) return 0;
  const TaskKey process = found->second.process;
  return kMarkup +
         (named.insert(process).second ? profile.processes.at(process).command.size() : 0);
}

// Of the stacks that call others, at most `most_kept` remain: those with the most samples.
void keep_hottest_callers(Profile& profile, size_t most_kept) {
  const Interner<Stack> old = std::exchange(profile.stacks, {});
  std::vector<uint64_t> in_callees(old.size());
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    in_callees[old[profile.samples[id].stack].caller] += weight_of(profile, id);
  }
  for (StackId id = old.size() - 1; id > 0; --id) in_callees[old[id].caller] += in_callees[id];
  std::vector<uint64_t> weights = in_callees;
  const auto first_dropped =
      weights.begin() + static_cast<ptrdiff_t>(std::min(most_kept, weights.size() - 1));
  std::ranges::nth_element(weights, first_dropped, std::greater());

  // A stack that was cut must go on saying so.
  const auto is_kept = [&](StackId id) {
    return id == 0 || in_callees[id] > *first_dropped ||
           (old[id].depth == 1 && profile.is_marker(old[id].location, kTruncatedName));
  };
  profile.stacks.intern({});
  std::vector<StackId> kept_part(old.size());
  for (StackId id = 1; id < old.size(); ++id) {
    const StackId callers = kept_part[old[id].caller];
    kept_part[id] = is_kept(id) ? profile.push(callers, old[id].location) : callers;
  }
  const LocationId gap = profile.marker(kCoarsenedName);
  rewrite_samples(profile, [&](const Sample& sample) {
    const Stack& leaf = old[sample.stack];
    StackId callers = kept_part[leaf.caller];
    if (!is_kept(leaf.caller)) callers = profile.push(callers, gap);
    return Sample{profile.push(callers, leaf.location), sample.labels};
  });
}

struct ThreadLoad {
  uint64_t weight = 0;
  size_t samples = 0;
};

std::vector<std::pair<TaskKey, ThreadLoad>> heaviest_threads_first(const Profile& profile) {
  std::vector<ThreadLoad> by_labels(profile.labels.size());
  for (SampleId id = 0; id < profile.samples.size(); ++id) {
    by_labels[profile.samples[id].labels].weight += weight_of(profile, id);
    ++by_labels[profile.samples[id].labels].samples;
  }
  std::map<TaskKey, ThreadLoad> loads;
  for (LabelsId id = 0; id < profile.labels.size(); ++id) {
    if (!profile.threads.contains(profile.labels[id].thread)) continue;
    loads[profile.labels[id].thread].weight += by_labels[id].weight;
    loads[profile.labels[id].thread].samples += by_labels[id].samples;
  }
  std::vector<std::pair<TaskKey, ThreadLoad>> threads(loads.begin(), loads.end());
  std::ranges::stable_sort(threads, std::greater(),
                           [](const auto& thread) { return thread.second.weight; });
  return threads;
}

}  // namespace

bool Coarsener::keep_within_limits(Profile& profile) {
  count_new(profile);
  const bool has_many_stacks = profile.stacks.size() > limits_.stacks || frames_ > limits_.frames;
  if (has_many_stacks) coarsen_stacks(profile);
  const bool has_many_times = timed_samples_ > limits_.timed_samples;
  while (has_many_times && timed_samples_ > limits_.timed_samples / 4 * 3) {
    thin_times(profile, random_);
    recount(profile);
  }
  if (profile.samples.size() - timed_samples_ <= limits_.samples &&
      label_bytes_ <= limits_.label_bytes) {
    return has_many_stacks || has_many_times;
  }
  coarsen_threads(profile);
  recount(profile);
  limits_.samples = std::max(limits_.samples, 2 * (profile.samples.size() - timed_samples_));
  limits_.label_bytes = std::max(limits_.label_bytes, 2 * label_bytes_);
  return true;
}

void Coarsener::recount(const Profile& profile) {
  counted_samples_ = counted_labels_ = 0;
  frames_ = timed_samples_ = label_bytes_ = 0;
  counted_threads_.clear();
  counted_processes_.clear();
  count_new(profile);
}

void Coarsener::count_new(const Profile& profile) {
  for (; counted_samples_ < profile.samples.size(); ++counted_samples_) {
    const Sample& sample = profile.samples[counted_samples_];
    frames_ += profile.stacks[sample.stack].depth;
    if (profile.labels[sample.labels].slice != 0) ++timed_samples_;
  }
  for (; counted_labels_ < profile.labels.size(); ++counted_labels_) {
    const TaskKey thread = profile.labels[counted_labels_].thread;
    if (counted_threads_.insert(thread).second)
      label_bytes_ += label_bytes_of(profile, thread, counted_processes_);
  }
}

void Coarsener::coarsen_stacks(Profile& profile) {
  for (size_t kept = limits_.stacks / 4; profile.callgraph != Callgraph::kNone; kept /= 4) {
    keep_hottest_callers(profile, kept);
    recount(profile);
    const bool fits = profile.stacks.size() <= limits_.stacks / 2 && frames_ <= limits_.frames / 2;
    if (fits || kept == 0) break;
  }
  limits_.stacks = std::max<size_t>(limits_.stacks, size_t{2} * profile.stacks.size());
}

void Coarsener::coarsen_threads(Profile& profile) const {
  const auto heaviest = heaviest_threads_first(profile);
  std::map<TaskKey, uint64_t> process_weights;
  for (const auto& [key, load] : heaviest) {
    process_weights[profile.threads.at(key).process] += load.weight;
  }

  std::map<TaskKey, Thread> threads;
  std::map<TaskKey, Process> processes;
  std::map<TaskKey, TaskKey> new_keys = {{0, 0}};
  std::set<TaskKey> named;
  size_t samples = 0;
  size_t bytes = 0;
  uint64_t lightest_kept = UINT64_MAX;
  for (const auto& [key, load] : heaviest) {
    Thread thread = profile.threads.at(key);
    samples += load.samples;
    bytes += label_bytes_of(profile, key, named);
    new_keys[key] = key;
    if (threads.empty() || (samples <= limits_.samples / 4 && bytes <= limits_.label_bytes / 4)) {
      lightest_kept = load.weight;
    } else {
      const bool keeps_process =
          processes.contains(thread.process) || process_weights[thread.process] > lightest_kept;
      thread = {.process = keeps_process ? thread.process : kCoarsenedKey, .is_coarsened = true};
      new_keys[key] = kCoarsenedKey | thread.process;
    }
    processes.try_emplace(thread.process, profile.processes[thread.process]);
    threads[new_keys[key]] = std::move(thread);
  }
  profile.threads = std::move(threads);
  profile.processes = std::move(processes);

  relabel(profile, [&](Labels labels) {
    labels.thread = new_keys.at(labels.thread);
    return labels;
  });
}

}  // namespace pskit
