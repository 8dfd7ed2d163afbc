// How cost is spread over ranks, processes or threads.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "psprocess/analysis/observation.hpp"

namespace pskit::psprocess {

enum class Unit { kRank, kProcess, kThread };

std::string_view name_of(Unit unit);

struct SpreadRow {
  Quantity quantity;
  size_t members =
      0;  // those with a value; for a function that is all, as no samples is a cost of 0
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
  Unit unit = Unit::kRank;
  std::vector<std::string> members;
  std::vector<SpreadRow> rows;  // the run's, then the regions', then functions by falling mean
};

// Collects alike reports by member.
class SpreadBuilder {
 public:
  explicit SpreadBuilder(Unit unit) : unit_(unit) {}

  // `report` must be processed. Throws where it has no rank to go by.
  void add(Report report);
  Spread finish(const MetricLibrary& metrics) const;

 private:
  struct Member {
    std::string name;
    Observation observation;
  };

  Observation& member_of(const Execution& execution);

  Unit unit_;
  QuantityTable quantities_;
  std::map<std::tuple<int64_t, std::string, int64_t, int64_t>, Member> members_;
};

}  // namespace pskit::psprocess
