// Reports reduced to named numbers, which splits, comparisons and budgets all work on.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/merge.hpp"

namespace pskit::psprocess {

// What exact call counts, of a function or a region, go by.
inline constexpr const char* kCallsEvent = "calls";

struct Quantity {
  enum class Scope { kRun, kRegion, kFunction };
  Scope scope = Scope::kRun;
  std::string place;  // the region's path, or the function's name, in whatever module
  bool is_metric = false;
  std::string name;  // of the event or the metric
  auto operator<=>(const Quantity&) const = default;
};

// "PAPI_L2_TCM", "ipc in region solve", "task-clock in function main".
std::string describe(const Quantity& quantity);
// run, region or function.
std::string_view name_of(Quantity::Scope scope);

// Costs are absolute: a function's is its samples times the threshold.
using Values = std::map<Quantity, double>;

// Gives each distinct quantity a number, so that thousands of ranks share its text.
class QuantityTable {
 public:
  uint32_t id_of(const Quantity& quantity);
  const Quantity& at(uint32_t id) const { return *quantities_[id]; }

 private:
  std::map<Quantity, uint32_t> ids_;
  std::vector<const Quantity*> quantities_;
};

// One run, or one rank, process or thread of it.
class Observation {
 public:
  // `report` must be processed.
  void add(Report report, QuantityTable& table);

  // Without their samples.
  std::vector<Merged> sums() const { return totals_.finish(); }
  Values values(const QuantityTable& table, const MetricLibrary& metrics) const;

 private:
  Merger totals_;
  std::vector<std::pair<uint32_t, double>> costs_;  // by quantity, sorted
};

}  // namespace pskit::psprocess
