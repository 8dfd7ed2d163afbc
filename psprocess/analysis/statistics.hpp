#pragma once

#include <optional>
#include <vector>

namespace pskit::psprocess {

double mean_of(const std::vector<double>& values);

// The difference of two means, with its uncertainty.
struct Difference {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 1;

  double half_width_95() const;
  // The chance of a difference this large, either way, between samples of one distribution.
  double p_value() const;
};

// By a t-test. No run is taken to be known better than to `resolution`, since a few equal counts do
// not show that there is no noise. With one run on one side, the other's noise stands for both.
// Empty with one run on each.
std::optional<Difference> difference_of(const std::vector<double>& before,
                                        const std::vector<double>& after, double resolution);

// The runs on each side with which such a difference would have a p-value below `rate`, if it stays
// as large and as noisy. Empty past 1,000.
std::optional<size_t> runs_to_tell(const Difference& difference, size_t runs_before,
                                   size_t runs_after, double rate);

// Of independent differences, by Satterthwaite's approximation.
Difference average_of(const std::vector<Difference>& differences);

}  // namespace pskit::psprocess
