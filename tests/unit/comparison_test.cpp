#include "psprocess/analysis/comparison.hpp"

#include <algorithm>
#include <iostream>
#include <random>

#include "psprocess/analysis/budget.hpp"
#include "tests/unit/support.hpp"

namespace pskit::psprocess {
namespace {

using Scope = Quantity::Scope;

constexpr int kFunctions = 100;
constexpr int kTrials = 300;

// Function N costs 1 / (N + 1) of the first. The second, with 10% of the whole, may be slowed.
std::vector<psprocess::Run> noisy_runs(std::mt19937_64& random, double slowdown) {
  std::normal_distribution<double> noise(1, 0.02);
  std::vector<psprocess::Run> runs(5);
  for (psprocess::Run& run : runs) {
    run.program = "app";
    run.totals.emplace_back().data.emplace<Profile>(
        std::vector<Column>{{{"cycles", "native"}, 1000}});
    double total = 0;
    for (int i = 0; i < kFunctions; ++i) {
      const double cost = 1e7 / (i + 1) * (i == 1 ? slowdown : 1) * noise(random);
      total += run.values[{Scope::kFunction, std::to_string(i), false, "cycles"}] = cost;
    }
    run.values[{Scope::kRun, "", false, "cycles"}] = total;
  }
  return runs;
}

std::vector<Change> changes(std::mt19937_64& random, double slowdown) {
  const std::vector<psprocess::Run> before = noisy_runs(random, 1);
  return compare(before, noisy_runs(random, slowdown)).programs.at(0).changes;
}

TEST(Comparison, FlagsIdenticalBuildsAtMostFivePercentOfTheTime) {
  std::mt19937_64 random(1);
  int flagged = 0;
  for (int trial = 0; trial < kTrials; ++trial)
    flagged += std::ranges::any_of(changes(random, 1), &Change::is_significant) ? 1 : 0;
  std::cout << "# flagged " << flagged << " of " << kTrials << "\n";
  EXPECT_LE(flagged, kTrials * 5 / 100);
}

TEST(Comparison, FindsATenPercentRegressionAndItsIntervalHoldsIt) {
  std::mt19937_64 random(2);
  int found = 0;
  int covered = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    for (const Change& change : changes(random, 1.1)) {
      if (change.quantity.place != "1") continue;
      found += change.verdict == Verdict::kHigher ? 1 : 0;
      covered +=
          change.relative_interval()->low < 0.1 && 0.1 < change.relative_interval()->high ? 1 : 0;
    }
  }
  std::cout << "# found " << found << " and covered " << covered << " of " << kTrials << "\n";
  EXPECT_GE(found, kTrials * 95 / 100);
  EXPECT_NEAR(covered, 0.95 * kTrials, 0.04 * kTrials);
}

TEST(Statistics, TheTestHasItsTextbookValue) {
  // Means 3 and 6, both variances 2.5: t = 3 on 8 degrees of freedom.
  const Difference difference = difference_of({1, 2, 3, 4, 5}, {4, 5, 6, 7, 8}, 0).value();
  EXPECT_NEAR(difference.degrees_of_freedom, 8, 1e-9);
  EXPECT_NEAR(difference.half_width_95(), 2.306, 0.001);
  EXPECT_NEAR(difference.p_value(), 0.01707, 0.00001);
}

TEST(Statistics, TheRunsThatWouldTellAreThoseOfTheTextbook) {
  // With a difference of one standard deviation, t = sqrt(n / 2). At n = 9 it is 2.121, just past
  // the 2.120 of 16 degrees of freedom.
  EXPECT_EQ(runs_to_tell({1, 1, 2}, 2, 2, 0.05), 9U);
  EXPECT_EQ(runs_to_tell({0.01, 1, 2}, 2, 2, 0.05), std::nullopt);
}

TEST(Statistics, AFewEqualCountsDoNotProveThereIsNoNoise) {
  EXPECT_GT(difference_of({1, 1, 1}, {2, 2, 2}, 1)->p_value(), 0.05);
}

TEST(Budget, ARelativeLimitIsBrokenOnlyByASignificantChange) {
  const Quantity faults{Scope::kRun, "", false, "page-faults"};
  const auto outcome = [&](const std::vector<double>& after_values) {
    const auto runs_of = [&](const std::vector<double>& values) {
      std::vector<psprocess::Run> runs;
      runs.reserve(values.size());
      for (const double value : values) runs.push_back({"app", "", {{faults, value}}, {Report{}}});
      return runs;
    };
    Limit limit{"b.xml:1", faults};
    limit.max_increase = 0.05;
    return check_budget({{limit}}, runs_of({1000, 1010, 990}), runs_of(after_values),
                        EventTable::load_installed())
        .at(0)
        .outcome;
  };
  EXPECT_EQ(outcome({1200, 1210, 1190}), Outcome::kBroken);
  EXPECT_EQ(outcome({800, 1200, 1600}), Outcome::kUndecided);
  EXPECT_EQ(outcome({1040, 1050, 1030}), Outcome::kKept);
}

}  // namespace
}  // namespace pskit::psprocess
