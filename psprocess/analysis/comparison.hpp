#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/pairing.hpp"
#include "psprocess/analysis/statistics.hpp"

namespace pskit::psprocess {

enum class Verdict {
  kSame,     // the interval holds 0
  kUnclear,  // it does not, but among so many rows some would not by chance
  kHigher,
  kLower,
  kUnknown  // single runs cannot tell a change from noise; or see Change::doubt
};

std::string_view name_of(Verdict verdict);

struct Interval {
  double low = 0;
  double high = 0;
};

struct Change {
  Quantity quantity;
  double before = 0;  // the means of the runs
  double after = 0;
  // Of after - before. With single runs, it covers sampling error alone, where that is known.
  std::optional<Difference> difference{};
  Verdict verdict = Verdict::kUnknown;
  double false_alarm_rate = 0;  // its share of the comparison's
  Gap gap_before{};
  Gap gap_after{};
  std::string doubt{};  // why a verdict was withdrawn

  // As fractions of `before`; empty where that is 0.
  std::optional<double> relative() const;
  std::optional<Interval> relative_interval() const;
  // The relative changes that the gaps allow, noise apart.
  Interval possible_changes() const;
  // The verdict, but "inconclusive" for a `same` whose interval allows a large change.
  std::string_view reading() const;
  bool is_significant() const { return verdict == Verdict::kHigher || verdict == Verdict::kLower; }
};

struct ProgramComparison {
  std::string program;
  size_t runs_before = 0;
  size_t runs_after = 0;
  // The run's, then the regions', then the functions', largest absolute change first.
  std::vector<Change> changes{};
  std::string why_no_functions{};  // where they could not be compared
};

// Of the ratios after / before, over the programs of a suite.
struct GeometricMean {
  Quantity quantity;
  double relative = 0;
  std::optional<Interval> interval{};
  Verdict verdict = Verdict::kUnknown;
};

struct Comparison {
  std::vector<ProgramComparison> programs;
  std::vector<GeometricMean> means;  // where there are several programs
  std::vector<std::string> notes;    // warnings first, then how to read the verdicts
};

// Throws where the two sides have no program, or no event, in common.
Comparison compare(const std::vector<Run>& before, const std::vector<Run>& after,
                   std::optional<int> declared_status = {});

// One program of such a comparison.
ProgramComparison compare_program(const Pairing& pairing, double false_alarm_rate,
                                  std::vector<std::string>& notes);
double false_alarm_rate_of_each(const std::vector<Pairing>& pairings);

}  // namespace pskit::psprocess
