#include <sys/ioctl.h>

#include <algorithm>

#include "common/error.hpp"
#include "libpshwpc/own_counters.hpp"
#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/sources/kernel/counter_layout.hpp"
#include "libpsmeasure/record/sources/kernel/event_attributes.hpp"
#include "libpsmeasure/record/sources/kernel/record_decoder.hpp"
#include "libpsmeasure/system/refusals.hpp"
#include "libpsmeasure/system/ring.hpp"

namespace pskit::api {
namespace {

// 1,600 samples. It is locked memory, and each thread has its own.
constexpr size_t kRingBytes = size_t{64} * 1024;

std::unique_ptr<Ring> make_ring() {
  perf_event_attr attr = counting_attr(kNoEvent, Start::kWhenEnabled);
  stamp_records(attr);
  UniqueFd owner = out_of_the_way(require_perf_event(attr, 0, -1));
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  for (size_t bytes = std::max(kRingBytes, page); bytes >= page; bytes /= 2) {
    if (auto ring = Ring::map(owner, bytes)) return ring;
  }
  fail("cannot map a sample buffer: {}; raise `ulimit -l`", errno_text());
}

class PerfSampler : public Sampler {
 public:
  explicit PerfSampler(const std::vector<PlannedEvent>& events) : ring_(make_ring()) {
    const std::vector<CorePmu> pmus = find_core_pmus();
    for (size_t event = 0; event < events.size(); ++event) {
      for (const Term& term : events[event].route.terms) {
        const uint64_t period = period_of(term, events[event].threshold).value();
        ByCore& fds = terms_.emplace_back();
        for (const Encoding& encoding : encodings_by_core(term.encoding, pmus)) {
          perf_event_attr attr = counting_attr(encoding, Start::kWhenEnabled);
          stamp_records(attr);
          attr.sample_period = period;
          UniqueFd fd = out_of_the_way(open_perf_event(attr, 0, -1));
          if (!fd && errno == ENOENT && pmus.size() > 1) continue;  // not on this kind of core
          if (!fd || ::ioctl(fd.get(), PERF_EVENT_IOC_SET_OUTPUT, ring_->fd()) != 0) {
            fail_to_open(errno, attr, ::gettid());
          }
          index_[id_of(fd.get())] = event;
          fds.push_back(std::move(fd));
        }
      }
    }
  }

  void set_running(bool is_running) override {
    for (const ByCore& fds : terms_) {
      for (const UniqueFd& fd : fds) {
        ::ioctl(fd.get(), is_running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
      }
    }
  }

  void drain(const std::function<void(const Record&)>& consume) override {
    ring_->drain([&](std::string_view bytes) {
      if (const auto record = decode_record(bytes, index_)) consume(*record);
    });
  }

  std::vector<std::string> notes() const override {
    for (const ByCore& fds : terms_) {
      std::vector<Reading> by_core;
      for (const UniqueFd& fd : fds) by_core.push_back(read_counter(fd.get()));
      const Reading whole = combine_cores(by_core);
      if (whole.running < whole.enabled) {
        return {"Sampling had to share the counters, so it saw only a part of the events."};
      }
    }
    return {};
  }

 private:
  using ByCore = std::vector<UniqueFd>;

  std::unique_ptr<Ring> ring_;
  std::vector<ByCore> terms_;
  EventIndex index_;
};

}  // namespace

std::unique_ptr<Sampler> make_perf_sampler(const std::vector<PlannedEvent>& events) {
  return std::make_unique<PerfSampler>(events);
}

}  // namespace pskit::api
