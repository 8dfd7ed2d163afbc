#pragma once

#include <memory>
#include <optional>

#include "libpshwpc/report_files.hpp"
#include "libpshwpc/self_profiler.hpp"
#include "libpsmeasure/record/sources/regions/clients.hpp"

namespace pskit::api {

// Stands in for psrun where a program with regions runs alone: it owns the region memory, samples
// the threads, and writes the report. Used under the library's lock.
class OwnRun {
 public:
  // Throws where the report could not be written.
  explicit OwnRun(const std::shared_ptr<const Setup>& setup);
  // A forked child's, which starts from nothing.
  std::unique_ptr<OwnRun> for_child() const;

  RegionMemory& memory() const { return *clients_.memory(); }
  // Of the calling thread, and running. Null in a count, and where it cannot be sampled.
  Sampler* add_sampler();
  void remove(Sampler& sampler) { samples_->remove(sampler); }

  void write_report();

 private:
  OwnRun(std::shared_ptr<const Setup> setup, std::string output);

  std::shared_ptr<const Setup> setup_;
  std::string output_;
  Clients clients_;
  std::optional<SelfProfiler> samples_;
  std::optional<std::string> incomplete_;
  std::chrono::system_clock::time_point started_;
  uint64_t start_time_;
  CpuTime start_cpu_;
};

}  // namespace pskit::api
