#include "psprocess/analysis/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace pskit::psprocess {
namespace {

using Precision = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentsT = boost::math::students_t_distribution<double, Precision>;

double variance_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum / static_cast<double>(values.size() - 1);
}

Difference sum_of(const std::vector<Difference>& terms) {
  Difference sum;
  double variance = 0;
  double doubt = 0;
  for (const Difference& term : terms) {
    sum.value += term.value;
    variance += term.standard_error * term.standard_error;
  }
  for (const Difference& term : terms) {
    const double share = variance > 0 ? term.standard_error * term.standard_error / variance : 1;
    doubt += share * share / term.degrees_of_freedom;
  }
  sum.standard_error = std::sqrt(variance);
  sum.degrees_of_freedom = std::max(1.0, 1 / doubt);
  return sum;
}

}  // namespace

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Difference::half_width_95() const {
  return standard_error * boost::math::quantile(StudentsT(degrees_of_freedom), 0.975);
}

double Difference::p_value() const {
  const double t = std::abs(value) / standard_error;
  if (!std::isfinite(t)) return value == 0 ? 1 : 0;
  return 2 * boost::math::cdf(StudentsT(degrees_of_freedom), -t);
}

std::optional<Difference> difference_of(const std::vector<double>& before,
                                        const std::vector<double>& after, double resolution) {
  if (before.size() < 2 && after.size() < 2) return std::nullopt;
  const auto mean_with_error = [&](const std::vector<double>& own, const std::vector<double>& other,
                                   double sign) {
    const std::vector<double>& noise = own.size() < 2 ? other : own;
    const double variance = std::max(variance_of(noise), resolution * resolution);
    return Difference{sign * mean_of(own), std::sqrt(variance / static_cast<double>(own.size())),
                      static_cast<double>(noise.size() - 1)};
  };
  Difference difference =
      sum_of({mean_with_error(after, before, 1), mean_with_error(before, after, -1)});
  // With as many runs on each side, Student's test has the same error, holds up under unequal
  // noise, and finds much more than Welch's at five runs.
  if (before.size() == after.size() || before.size() < 2 || after.size() < 2) {
    difference.degrees_of_freedom = static_cast<double>(before.size() + after.size() - 2);
  }
  return difference;
}

std::optional<size_t> runs_to_tell(const Difference& difference, size_t runs_before,
                                   size_t runs_after, double rate) {
  constexpr size_t kMostRuns = 1000;
  const double deviation =
      difference.standard_error /
      std::sqrt(1 / static_cast<double>(runs_before) + 1 / static_cast<double>(runs_after));
  for (size_t runs = std::min(runs_before, runs_after) + 1; runs <= kMostRuns; ++runs) {
    const auto count = static_cast<double>(runs);
    const Difference then{difference.value, deviation * std::sqrt(2 / count), 2 * count - 2};
    if (then.p_value() < rate) return runs;
  }
  return std::nullopt;
}

Difference average_of(const std::vector<Difference>& differences) {
  Difference average = sum_of(differences);
  average.value /= static_cast<double>(differences.size());
  average.standard_error /= static_cast<double>(differences.size());
  return average;
}

}  // namespace pskit::psprocess
