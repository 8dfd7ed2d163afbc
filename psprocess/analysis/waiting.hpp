// What each thread of a wall-clock profile did with its time, and where it was blocked.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/aggregate.hpp"

namespace pskit::psprocess {

// One line of the user's own code, one cause and one target.
struct WaitSite {
  Place place;
  WaitCause cause = WaitCause::kNone;
  std::string_view target{};
  bool is_idle = false;  // its threads did nothing but wait
  double seconds = 0;
  size_t threads = 0;
  const Task* task = nullptr;  // one of them
};

// One thread, or all those that did nothing but wait.
struct ThreadTimes {
  const Task* task = nullptr;  // one of them
  size_t threads = 1;
  bool is_idle = false;
  double running = 0;  // these three are in seconds
  double runnable = 0;
  double blocked = 0;
  std::optional<WaitSite> main_wait{};

  double wall() const { return running + runnable + blocked; }
};

struct Waiting {
  Table table;                         // which owns the names of the rest
  std::vector<ThreadTimes> threads{};  // by falling running time, and the idle last
  std::vector<WaitSite> sites{};       // by falling time, and the idle last
};

class WaitingBuilder {
 public:
  // A profile that records states, and whose stacks end at own code.
  void add(const Profile& profile, const Task& whole) { rows_.add(profile, whole); }
  Waiting finish(const Column& column) &&;

 private:
  Aggregator rows_{{Key::kThread, Key::kState, Key::kCause, Key::kTarget, Key::kLine}, 1};
};

}  // namespace pskit::psprocess
