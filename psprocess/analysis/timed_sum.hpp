// When the samples of alike reports fell, in all and by thread.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "psprocess/analysis/phases.hpp"

namespace pskit::psprocess {

// What one thread did in one slice.
struct Activity {
  // Running, runnable and blocked. Where states are not recorded, all are running.
  std::array<uint64_t, 3> samples{};
  TextId function = 0;  // the one that ran most
  uint64_t function_samples = 0;

  void add(const Activity& more);
};
using Strip = std::map<SliceNumber, Activity>;

struct TimedSum {
  Profile profile;  // named, and each of its samples has a time
  Interner<std::string> functions{};
  std::map<Task, Strip> strips{};
  Table by_time{};
  std::vector<Phase> phases{};  // of that

  const Timeline& timeline() const { return profile.timeline.value(); }
  bool is_scaled() const { return profile.columns.front().origin == Origin::kScaled; }
};

class TimedSumBuilder {
 public:
  // Named profiles, whose times are all on one grid.
  void add(Report report);
  TimedSum finish(size_t runs) &&;

 private:
  std::optional<TimedSum> sum_;
};

}  // namespace pskit::psprocess
