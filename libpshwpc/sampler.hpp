// Sampling a thread from inside its process.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/records/records.hpp"
#include "libpsmeasure/system/thread_id.h"

namespace pskit::api {

// Made, switched and destroyed by the thread that it samples, and drained by any; all but the
// switching off under the library's lock. It starts switched off.
class Sampler {
 public:
  virtual ~Sampler() = default;

  pid_t tid() const { return tid_; }
  virtual void set_running(bool is_running) = 0;
  virtual void drain(const RecordConsumer& consume) = 0;
  // What a report of its samples must say.
  virtual Caveats caveats() const = 0;

 private:
  pid_t tid_ = current_tid();
};

// These throw, with the cause and the fix.
std::unique_ptr<Sampler> make_perf_sampler(const std::vector<PlannedEvent>& events);
std::unique_ptr<Sampler> make_timer_sampler(const PlannedEvent& event);

}  // namespace pskit::api
