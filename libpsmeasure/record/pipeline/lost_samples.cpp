#include "libpsmeasure/record/pipeline/lost_samples.hpp"

#include <algorithm>

namespace pskit {
namespace {

bool is_first_task(const Results& results) { return !results.task || results.task->key == 0; }

// Empty where the task's total is not known.
std::optional<uint64_t> samples_lacking(const Results& results, size_t event) {
  const SampledEvent& sampled = results.sampled[event];
  const Profile& profile = results.samples.profile;
  if (!sampled.total || sampled.total->is_estimate()) return std::nullopt;
  const uint64_t unfinished = sampled.last_periods.is_exact ? sampled.last_periods.amount : 0;
  const uint64_t due = (sampled.total->value - std::min(sampled.total->value, unfinished)) /
                       profile.columns[event].period;
  return due - std::min(due, profile.total_samples(event));
}

}  // namespace

void LostSamples::add(const Loss& loss, uint64_t time) {
  Pool& pool = by_event_.at(loss.event);
  pool.unclaimed += loss.samples;
  pool.last_loss_time = time;
}

void LostSamples::give_to_ended(std::vector<Results>& tasks) {
  for (Results& results : tasks) {
    for (size_t event = 0; event < by_event_.size() && !is_first_task(results); ++event) {
      Pool& pool = by_event_[event];
      if (pool.unclaimed == 0 || results.task->start_time > pool.last_loss_time) continue;
      if (const auto lacking = samples_lacking(results, event)) {
        results.sampled[event].lost = std::min(*lacking, pool.unclaimed);
        pool.unclaimed -= results.sampled[event].lost;
      } else {
        results.caveats.add_amount(CaveatKind::kSharedLoss,
                                   results.samples.profile.columns[event].event.name, 1);
      }
    }
  }
}

void LostSamples::give_to_open(std::vector<Results>& tasks) const {
  LostSamples rest = *this;
  rest.give_to_ended(tasks);
  const auto first = std::ranges::find_if(tasks, is_first_task);
  for (size_t event = 0; event < by_event_.size() && first != tasks.end(); ++event) {
    first->sampled[event].lost = rest.by_event_[event].unclaimed;
  }
}

}  // namespace pskit
