#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/sources/kernel/samplers.hpp"

namespace pskit::api {
namespace {

class PerfSampler : public Sampler {
 public:
  explicit PerfSampler(const std::vector<PlannedEvent>& events)
      : event_count_(events.size()),
        samplers_(events, find_core_pmus(), tid(), Start::kWhenEnabled, std::nullopt, rings_) {
    rings_.open();
  }

  void set_running(bool is_running) override { samplers_.set_enabled(is_running); }
  void drain(const RecordConsumer& consume) override { rings_.drain(consume); }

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
  RingBuffers rings_{RingBuffers::Use::kOwnThread};
  Samplers samplers_;
};

}  // namespace

std::unique_ptr<Sampler> make_perf_sampler(const std::vector<PlannedEvent>& events) {
  return std::make_unique<PerfSampler>(events);
}

}  // namespace pskit::api
