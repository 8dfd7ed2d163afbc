// Reports reduced to named numbers, which splits, comparisons and budgets all work on.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/merge.hpp"
#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// What exact call counts, of a function or a region, go by.
inline constexpr const char* kCallsEvent = "calls";

struct Quantity {
  enum class Scope { kRun, kRegion, kFunction, kData, kCategory };
  Scope scope = Scope::kRun;
  std::string place;  // the region's path, the function's name in whatever module, or the object's
  bool is_metric = false;
  std::string name;  // of the event or the metric
  auto operator<=>(const Quantity&) const = default;
  // Whether it is one of the many parts of a profile's cost, which is 0 where it has no samples.
  bool is_share() const { return scope >= Scope::kFunction; }
  // What those are parts of.
  std::pair<Scope, std::string> whole() const { return {scope, name}; }
};

// "PAPI_L2_TCM", "ipc in region solve", "task-clock in function main".
std::string describe(const Quantity& quantity);
// run, region, function, data or category.
std::string_view name_of(Quantity::Scope scope);

// Costs are absolute: a function's is its samples times the threshold.
using Values = std::map<Quantity, double>;
// The metrics whose values would be wrong, each with the reason.
using Withheld = std::map<Quantity, std::string>;

inline double cost_of(uint64_t samples, const Column& column) {
  return static_cast<double>(samples) * static_cast<double>(column.period);
}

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
  explicit Observation(QuantityTable& quantities) : quantities_(quantities) {}

  // `report` must be named.
  void add(Report report);
  // A thread's or a process's part of a profile: rows by function, region, data and category.
  void add_samples(const std::vector<Row>& rows, const Report& report);
  // All of a report but its calls, and the places of its samples.
  void add_totals(Report report);

  // After the last of those. The samples of each are all in one place.
  const std::vector<Merged>& sums();
  Values values(const MetricLibrary& metrics, Withheld* withheld = nullptr);

 private:
  void book(Quantity::Scope scope, std::string place, const std::string& event, double cost);
  void book_places(std::span<const Row> rows, const Report& report);
  void compact();

  QuantityTable& quantities_;
  std::string kind_with_calls_;  // a likeness
  Merger totals_;
  std::vector<Merged> sums_;
  std::vector<std::pair<uint32_t, double>> costs_;  // by quantity
};

}  // namespace pskit::psprocess
