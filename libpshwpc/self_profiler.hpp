#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "libpshwpc/sampler.hpp"
#include "libpsmeasure/record/pipeline/pipeline.hpp"

namespace pskit::api {

// The samples of one report, from one or more threads of this process. While any thread is sampled,
// a thread of the library's own drains the samplers. Used under the library's lock.
class SelfProfiler {
 public:
  SelfProfiler(const Plan& plan, RegionLog* regions);
  SelfProfiler(const SelfProfiler&) = delete;
  SelfProfiler& operator=(const SelfProfiler&) = delete;
  ~SelfProfiler();

  // Of the calling thread.
  Sampler& add_sampler();
  void remove(Sampler& sampler);

  void drain();
  void clear();
  Results results();

  // In a forked child, which has neither the samplers' buffers nor the thread that drains them.
  static void close_all();

 private:
  void book(const Record& record);
  void name_thread(const Sampler& sampler);
  void read_mappings();

  const Plan& plan_;
  RegionLog* regions_;
  std::optional<Pipeline> pipeline_;
  std::vector<std::unique_ptr<Sampler>> samplers_;
  Caveats caveats_;  // of samplers that are gone
  uint64_t mappings_expire_ = 0;
  bool has_fresh_mappings_ = false;
};

}  // namespace pskit::api
