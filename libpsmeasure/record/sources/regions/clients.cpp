#include "libpsmeasure/record/sources/regions/clients.hpp"

#include <algorithm>
#include <climits>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "libpsmeasure/record/sources/regions/call_reader.hpp"
#include "libpsmeasure/system/process_info.hpp"

namespace pskit {
namespace {

// All that the threads of one report recorded.
struct Findings {
  std::vector<ThreadRegions> regions;
  Caveats absent;
  std::vector<std::string> open_regions;
  Caveats caveats;
  bool has_unfinished_region = false;
};

void note_open_regions(Findings& found, bool is_simulated) {
  if (found.open_regions.empty()) return;
  const size_t others = found.open_regions.size() - 1;
  found.caveats.add(note(fmt::format(
      "The region '{}'{} had not ended{}.", found.open_regions.front(),
      others > 0 ? fmt::format(" and {} more", others) : "",
      found.has_unfinished_region && !is_simulated
          ? ", so its time and counts stop at its thread's last begin or end of a region"
          : " when its thread did, and is measured up to then")));
}

void add_findings(Findings found, Report& report) {
  const std::vector<std::string> events = report.events();
  const auto is_foreign = [&](const std::string& event) {
    return std::ranges::count(events, event) == 0;
  };
  report.regions = std::move(found.regions);
  for (ThreadRegions& thread : report.regions) {
    for (Region& region : thread.regions) {
      std::erase_if(region.counts,
                    [&](const RegionCount& count) { return is_foreign(count.event); });
    }
  }
  for (const Caveat& absent : found.absent) {
    if (is_foreign(absent.event)) continue;
    report.caveats.add(note(fmt::format("Some regions lack {}: {}.", absent.event, absent.reason)));
  }
  report.caveats.add(found.caveats);
}

// By process: the highest number that a pipeline gave to one of its threads.
std::map<pid_t, int64_t> highest_numbers(const Clients::Threads& threads) {
  std::map<pid_t, int64_t> highest;
  for (const auto& [id, records] : threads) {
    for (const Clients::Client& client : records) {
      highest[id.first] = std::max<int64_t>(highest[id.first], client.number.value_or(0));
    }
  }
  return highest;
}

}  // namespace

Clients::Clients(const ThreadEvents& events, Sharing sharing, bool dumps_counts) : events_(events) {
  layout::Requests requests = events.requests();
  requests.dumps_counts = dumps_counts;
  memory_ = RegionMemory::create(sharing, requests, events.counters());
  if (!memory_) obstacle_ = errno_text() + limit_advice();
}

void Clients::find_new_threads() {
  if (!memory_) return;
  std::vector<const layout::Thread*> newest_first;
  for (layout::Offset offset = memory_->header().newest_thread;
       offset != 0 && seen_.insert(offset).second;) {
    const auto* thread = memory_->find<layout::Thread>(offset);
    if (thread == nullptr) {
      is_damaged_ = true;
      break;
    }
    newest_first.push_back(thread);
    offset = thread->previous;
  }
  for (auto thread = newest_first.rbegin(); thread != newest_first.rend(); ++thread) {
    threads_[{(*thread)->pid, (*thread)->tid}].push_back({*thread});
  }
}

Clients::Threads Clients::threads_of(const std::optional<Task>& task) {
  find_new_threads();
  if (!task) return threads_;
  return {threads_.lower_bound({task->pid, task->tid.value_or(0)}),
          threads_.upper_bound({task->pid, task->tid.value_or(INT_MAX)})};
}

std::string Clients::region_at(pid_t pid, pid_t tid, uint64_t time) {
  if (!has_any()) return "";
  find_new_threads();
  const auto found = threads_.find({pid, tid});
  if (found == threads_.end()) return "";
  for (auto thread = found->second.rbegin(); thread != found->second.rend(); ++thread) {
    if (thread->record->started > time) continue;
    return thread->has_ended ? "" : region_in_log(*thread->record, time);
  }
  return "";
}

std::string Clients::region_of_process(pid_t pid, uint64_t time) {
  constexpr size_t kMostAsked = 4;
  auto thread = threads_.lower_bound({pid, 0});
  for (size_t asked = 0;
       asked < kMostAsked && thread != threads_.end() && thread->first.first == pid;
       ++asked, ++thread) {
    std::string region = region_at(pid, thread->first.second, time);
    if (!region.empty()) return region != kForgottenRegion ? region : "";
  }
  return "";
}

void Clients::number_thread(const TrackedThread& thread, uint64_t time) {
  if (!has_any()) return;
  find_new_threads();
  const auto found = threads_.find({thread.process->pid, thread.tid});
  if (found == threads_.end()) return;
  // An earlier owner of the id got its number when it ended.
  for (Client& client : found->second) {
    if (!client.number && client.record->started <= time) client.number = thread.number;
  }
}

void Clients::release_log(const TrackedThread& thread, uint64_t time) {
  const auto found = threads_.find({thread.process->pid, thread.tid});
  if (found == threads_.end()) return;
  for (Client& client : found->second) {
    if (client.has_ended || client.record->started > time) continue;
    client.has_ended = true;
    if (client.record->log.get() != 0) ending_.push_back(client.record);
  }
  // The timer's agent tells of a thread's end a little before it. Two looks for each end keep the
  // queue short.
  for (size_t looks = std::min<size_t>(ending_.size(), 2); looks > 0; --looks) {
    const layout::Thread* oldest = ending_.front();
    ending_.pop_front();
    if (oldest->has_finished.get() != 0 || !is_alive(oldest->pid)) {
      memory_->release_log_of(*oldest);
    } else {
      ending_.push_back(oldest);
    }
  }
}

std::string Clients::region_in_log(const layout::Thread& thread, uint64_t time) {
  const auto* log = memory_->find<layout::Change>(thread.log.get(), layout::kLogBytesAfterFirst);
  if (log == nullptr) return "";
  // The thread may be overwriting the oldest entry at this moment.
  const auto oldest_of = [](uint64_t length) {
    return length - std::min(length, layout::kLogEntries - 1);
  };
  uint64_t later = thread.log_length.get();
  uint64_t earlier = oldest_of(later);
  while (earlier < later) {
    const uint64_t middle = earlier + (later - earlier) / 2;
    if (log[middle % layout::kLogEntries].time.get() <= time) {
      earlier = middle + 1;
    } else {
      later = middle;
    }
  }
  const layout::Offset node = log[(later - 1) % layout::kLogEntries].node.get();
  const uint64_t oldest = oldest_of(thread.log_length.get());
  if (later > oldest) return region_of(node);
  return oldest == 0 ? "" : kForgottenRegion;
}

std::string Clients::region_of(layout::Offset node) {
  const auto [entry, is_new] = paths_.try_emplace(node);
  if (is_new && memory_) entry->second = path_of_node(*memory_, node);
  return entry->second;
}

void Clients::add_to(Report& report, const Threads& threads, bool has_ended,
                     const SimulatedCounts& simulated) const {
  if (!memory_ || (!has_any() && memory_->header().is_full == 0)) return;
  Findings found;
  CallSums calls;
  // The program can overwrite these amounts, and their sum must not overflow.
  const auto add_amount = [&](CaveatKind kind, uint64_t amount) {
    found.caveats.add_amount(kind, "",
                             std::min(amount, UINT64_MAX - found.caveats.amount_of(kind)));
  };
  std::map<pid_t, int64_t> last_numbers = highest_numbers(threads);
  for (const auto& [id, records] : threads) {
    // A plain count follows no threads, so they are numbered here, in the order of their ids.
    std::optional<int64_t> number;
    if (id.first == id.second) number = 0;
    for (const auto& [thread, known_number, is_gone] : records) {
      if (known_number) number = known_number;
      if (!number) number = ++last_numbers[id.first];
      const RegionTree tree(*memory_, *thread);
      if (!calls.add(*memory_, *thread) || tree.is_damaged()) is_damaged_ = true;
      std::vector<Region> regions = tree.regions(events_, simulated, found.absent);
      if (!regions.empty()) found.regions.push_back({id.first, *number, std::move(regions)});
      add_amount(CaveatKind::kRefusedMarks, thread->refused_marks.get());
      add_amount(CaveatKind::kMissedCalls, thread->missed_calls.get());
      if (tree.open_region().empty()) continue;
      add_once(found.open_regions, tree.open_region());
      if (!has_ended || thread->has_finished.get() == 0) found.has_unfinished_region = true;
    }
  }
  report.calls = calls.describe(found.caveats);
  note_open_regions(found, memory_->requests().is_simulated);
  if (memory_->requests().is_simulated && !memory_->requests().dumps_counts &&
      !found.regions.empty()) {
    found.absent = {};
    found.caveats.add(note(
        "Regions have only their calls: to simulate them, give psrun the very program that links "
        "libpshwpc, not a script that starts it."));
  }
  if (memory_->header().is_full != 0) found.caveats.add({CaveatKind::kRegionsFull});
  if (is_damaged_) found.caveats.add({CaveatKind::kRegionsDamaged});
  add_findings(std::move(found), report);
}

void Clients::forget(const Task& task) {
  for (const auto& [id, records] : threads_of(task)) threads_.erase(id);
}

std::vector<CountOrReason> Clients::totals() {
  std::vector<Reading> sums(events_.counters().size());
  int counter_error = 0;
  for (const auto& [id, records] : threads_of(std::nullopt)) {
    for (const Client& client : records) {
      const layout::Thread* thread = client.record;
      const std::vector<Reading> own = RegionTree(*memory_, *thread).whole_readings();
      for (size_t i = 0; i < own.size(); ++i) sums[i] += own[i];
      const auto error = static_cast<int>(thread->counter_error.get());
      if (error != 0) counter_error = error;
    }
  }
  std::vector<CountOrReason> totals;
  for (size_t event = 0; event < events_.events().size(); ++event) {
    totals.push_back(events_.count(event, sums, counter_error));
  }
  return totals;
}

}  // namespace pskit
