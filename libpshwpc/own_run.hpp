#pragma once

#include <memory>
#include <optional>

#include "libpshwpc/report_files.hpp"
#include "libpshwpc/sample_book.hpp"
#include "libpsmeasure/record/sources/regions/guests.hpp"

namespace pskit::api {

// Stands in for psrun where a program with regions runs alone: it owns the board, samples the
// threads, and writes the report. Used under the library's lock.
class OwnRun {
 public:
  // Throws where the report could not be written.
  explicit OwnRun(const std::shared_ptr<const Setup>& setup);
  // A forked child's, which starts from nothing.
  std::unique_ptr<OwnRun> for_child() const;

  Board& board() const { return *guests_.board(); }
  // Of the calling thread, and running. Null in a count, and where it cannot be sampled.
  Sampler* add_sampler();
  void remove(Sampler& sampler) { samples_->remove(sampler); }

  void write_report();

 private:
  OwnRun(std::shared_ptr<const Setup> setup, std::string output);

  std::shared_ptr<const Setup> setup_;
  std::string output_;
  Guests guests_;
  std::optional<SampleBook> samples_;
  std::optional<std::string> incomplete_;
  std::time_t started_;
  uint64_t start_time_;
  CpuTime start_cpu_;
};

}  // namespace pskit::api
