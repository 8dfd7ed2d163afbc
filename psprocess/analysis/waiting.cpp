#include "psprocess/analysis/waiting.hpp"

#include <algorithm>
#include <map>

namespace pskit::psprocess {
namespace {

// Any thread runs a little as it starts and ends.
constexpr double kMostRunningOfIdle = 0.01;

std::vector<WaitSite> sites_of(const Table& table,
                               const std::map<const Task*, ThreadTimes>& threads,
                               double seconds_per_sample) {
  std::map<std::tuple<Place, WaitCause, std::string_view, bool>, WaitSite> by_key;
  for (const Row& row : table.rows) {
    if (row.labels->state != ThreadState::kBlocked) continue;
    const WaitSite own{
        row, row.labels->cause, row.labels->target, threads.at(row.labels->task).is_idle, 0,
        0,   row.labels->task};
    WaitSite& site =
        by_key.try_emplace({own.place, own.cause, own.target, own.is_idle}, own).first->second;
    site.seconds += static_cast<double>(row.samples[0]) * seconds_per_sample;
    ++site.threads;
  }
  std::vector<WaitSite> sites;
  sites.reserve(by_key.size());
  for (const auto& [key, site] : by_key) sites.push_back(site);
  std::ranges::stable_sort(
      sites, {}, [](const WaitSite& site) { return std::pair(site.is_idle, -site.seconds); });
  return sites;
}

}  // namespace

Waiting WaitingBuilder::finish(const Column& column) && {
  Waiting waiting{std::move(rows_).finish({})};
  const double seconds_per_sample =
      static_cast<double>(column.period) * seconds_in(column.event.nanoseconds_per_unit());
  std::map<const Task*, ThreadTimes> threads;
  for (const Row& row : waiting.table.rows) {
    ThreadTimes& own =
        threads.try_emplace(row.labels->task, ThreadTimes{row.labels->task}).first->second;
    const double seconds = static_cast<double>(row.samples[0]) * seconds_per_sample;
    const bool is_blocked = row.labels->state == ThreadState::kBlocked;
    (is_blocked                                    ? own.blocked
     : row.labels->state == ThreadState::kRunnable ? own.runnable
                                                   : own.running) += seconds;
    if (is_blocked && !own.main_wait)
      own.main_wait = {row, row.labels->cause, row.labels->target, false, seconds,
                       1,   row.labels->task};
  }
  for (auto& [task, own] : threads) {
    own.is_idle = own.running <= kMostRunningOfIdle * own.wall() && own.blocked > own.runnable;
    waiting.threads.push_back(own);
  }
  waiting.sites = sites_of(waiting.table, threads, seconds_per_sample);
  std::ranges::sort(waiting.threads, {}, [](const ThreadTimes& own) {
    return std::tuple<bool, double, const Task&>(own.is_idle, -own.running, *own.task);
  });

  const auto idle = std::ranges::find(waiting.threads, true, &ThreadTimes::is_idle);
  if (idle == waiting.threads.end()) return waiting;
  for (auto other = idle + 1; other != waiting.threads.end(); ++other) {
    ++idle->threads;
    idle->running += other->running;
    idle->runnable += other->runnable;
    idle->blocked += other->blocked;
  }
  idle->main_wait = *std::ranges::find(waiting.sites, true, &WaitSite::is_idle);
  waiting.threads.erase(idle + 1, waiting.threads.end());
  return waiting;
}

}  // namespace pskit::psprocess
