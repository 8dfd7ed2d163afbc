// How cost is spread over ranks, processes or threads.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "psprocess/analysis/observation.hpp"

namespace pskit::psprocess {

struct SpreadRow {
  Quantity quantity;
  // Those with a value. For a function that is all, as no samples is a cost of 0.
  size_t members = 0;
  double min = 0;
  double mean = 0;
  double max = 0;
  size_t highest = 0;  // the member with the maximum
  // By member, NaN for none. Only the first rows of each scope have them, to bound the memory.
  std::vector<double> values{};

  // How far the highest is above the mean: the share of time that balance would save the others
  // from waiting.
  double imbalance() const { return mean > 0 ? max / mean - 1 : 0; }
};

struct Spread {
  Key unit = Key::kRank;
  std::vector<std::string> members;
  std::vector<SpreadRow> rows;  // the run's, then the regions', then functions by falling mean
  Caveats caveats{};
};

// Collects alike reports by member.
class SpreadBuilder {
 public:
  // `unit` is the key of ranks, processes or threads.
  explicit SpreadBuilder(Key unit) : unit_(unit) {}

  // `report` must be named, and have a rank if that is the unit.
  void add(Report report);
  Spread finish(const MetricLibrary& metrics);

 private:
  Observation& member_of(const Task& task);

  Key unit_;
  QuantityTable quantities_;
  std::map<Task, Observation> members_;
};

}  // namespace pskit::psprocess
