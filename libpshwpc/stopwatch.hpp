#pragma once

#include <memory>
#include <optional>

#include "libpshwpc/own_counters.hpp"
#include "libpshwpc/report_files.hpp"
#include "libpshwpc/self_profiler.hpp"

namespace pskit::api {

// One thread's measurement, from ps_hwpc_start to ps_hwpc_stop. Used by that thread, under the
// library's lock unless to suspend it. Its counters never stop: it adds up their differences.
class Stopwatch {
 public:
  // It starts suspended.
  Stopwatch(std::shared_ptr<const Setup> setup, unsigned thread);

  const Setup& setup() const { return *setup_; }
  bool is_running() const { return is_running_; }
  void start();
  void suspend();
  void reset();

  // By event.
  std::vector<CountOrReason> counts();
  // Under the lock for writing alone: it takes the library's only to copy the samples.
  Report report();
  void close_counters() noexcept { counters_.close(); }

 private:
  struct Moment {
    std::vector<Reading> readings;
    uint64_t time = 0;
    CpuTime cpu{};
  };

  void add_until_now();

  std::shared_ptr<const Setup> setup_;
  OwnCounters counters_;
  std::optional<SelfProfiler> samples_;
  Sampler* sampler_ = nullptr;
  bool is_running_ = false;
  Moment before_;
  Moment now_;
  std::vector<Reading> sums_;
  MeasuredSpan span_;
};

}  // namespace pskit::api
