// Changes to the times of a profile's samples.
#pragma once

#include <random>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Each sample goes to the slice of `grid` that holds the middle of its own, where the profile's
// run began `offset` nanoseconds after the grid's.
void move_to_grid(Profile& profile, Timeline grid, uint64_t offset = 0);

// Of `count` samples, those that keep their time where one in `one_in` do.
inline uint64_t thinned_count(uint64_t count, uint64_t one_in, std::minstd_rand& random) {
  return count / one_in + (random() % one_in < count % one_in ? 1 : 0);
}
// A random half of the samples lose their times.
void thin_times(Profile& profile, std::minstd_rand& random);

// Leaves only the samples that have a time, each standing for as many as it must.
void keep_timed_samples(Report& report);

// Moves a report to `grid`, as move_to_grid() does, and leaves what is known of these slices.
void cut_report(Report& report, const Timeline& grid, uint64_t offset, SliceRange slices);

// Only the samples for which is_kept[their stack] holds.
void keep_stacks(Profile& profile, const std::vector<bool>& is_kept);
void keep_stacks(Report& report, const std::vector<bool>& is_kept);

}  // namespace pskit
