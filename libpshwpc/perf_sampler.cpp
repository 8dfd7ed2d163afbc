#include <atomic>

#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/sources/kernel/loss_counter.hpp"

namespace pskit::api {
namespace {

class PerfSampler : public Sampler {
 public:
  explicit PerfSampler(const std::vector<PlannedEvent>& events)
      : event_count_(events.size()),
        samplers_(events, find_core_pmus(), tid(), Start::kWhenEnabled, std::nullopt, rings_),
        losses_(events) {
    rings_.open();
  }

  void set_running(bool is_running) override {
    samplers_.set_enabled(is_running);
    if (!is_running) has_paused_ = true;
  }

  void drain(const RecordConsumer& consume) override {
    rings_.drain([&](const Record& record) {
      losses_.follow(record);
      consume(record);
    });
    if (has_paused_.exchange(false) || losses_.has_heard_of_loss())
      losses_.count({&samplers_}, consume);
  }

  Caveats caveats() const override {
    for (size_t event = 0; event < event_count_; ++event) {
      for (const Reading& term : samplers_.read(event)) {
        if (term.running < term.enabled) {
          return {note("Sampling had to share the counters, so it saw only a part of the events.")};
        }
      }
    }
    return {};
  }

 private:
  size_t event_count_;
  RingBuffers rings_ = RingBuffers::of_own_thread();
  Samplers samplers_;
  LossCounter losses_;
  std::atomic<bool> has_paused_ = false;
};

}  // namespace

std::unique_ptr<Sampler> make_perf_sampler(const std::vector<PlannedEvent>& events) {
  return std::make_unique<PerfSampler>(events);
}

}  // namespace pskit::api
