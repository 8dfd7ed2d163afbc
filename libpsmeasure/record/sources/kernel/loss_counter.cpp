#include "libpsmeasure/record/sources/kernel/loss_counter.hpp"

#include <algorithm>

namespace pskit {

LossCounter::LossCounter(const std::vector<PlannedEvent>& events) {
  for (const PlannedEvent& event : events)
    by_event_.push_back({event.route.terms, event.threshold});
}

void LossCounter::follow(const Record& record) {
  if (const auto* sample = std::get_if<SampleRecord>(&record.what)) {
    ++by_event_.at(sample->event).received;
  } else if (const auto* overflow = std::get_if<RingOverflow>(&record.what)) {
    overflowed_ += overflow->records;
  }
}

void LossCounter::count(const std::vector<const Samplers*>& samplers,
                        const RecordConsumer& consume) {
  overflowed_when_counted_ = overflowed_;
  for (size_t event = 0; event < by_event_.size(); ++event) {
    const uint64_t lost = lost_so_far(event, samplers);
    uint64_t& known = by_event_[event].lost;
    if (lost <= known) continue;
    consume({monotonic_time(), 0, 0, Loss{lost - known, event}});
    known = lost;
  }
}

uint64_t LossCounter::other_records() const {
  uint64_t rest = overflowed_when_counted_;
  for (const Tally& tally : by_event_) rest -= std::min(rest, tally.lost);
  return rest;
}

uint64_t LossCounter::lost_so_far(size_t event,
                                  const std::vector<const Samplers*>& samplers) const {
  const Tally& tally = by_event_[event];
  uint64_t lost = 0;
  uint64_t due = 0;
  for (const Samplers* own : samplers) {
    if (const auto counted = own->lost_samples(event)) {
      lost += *counted;
      continue;
    }
    const std::vector<Reading> by_term = own->read(event);
    for (size_t term = 0; term < by_term.size(); ++term) {
      due += by_term[term].value / period_of(tally.terms[term], tally.threshold).value();
    }
  }
  const uint64_t lacking = due - std::min(due, tally.received);
  return std::max(lost, std::min(lacking, tally.lost + other_records()));
}

}  // namespace pskit
