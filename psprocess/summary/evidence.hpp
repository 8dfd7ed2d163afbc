// The figures of one profile that the summary's rules look at.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "psprocess/analysis/part.hpp"

namespace pskit::psprocess {

// A function, with what it has called outside the user's own code.
struct Hotspot {
  Place place;  // with its hottest line
  uint64_t samples = 0;
  uint64_t line_samples = 0;
  uint64_t in_calls = 0;
  std::string_view call{};  // the one that has most of that line's samples, if one has
  bool is_own = false;
  size_t lines = 0;    // with samples
  uint64_t reach = 0;  // from the first of those to the last, in the file of the hottest
};

struct Imbalance {
  unsigned busiest = 0;
  unsigned idlest = 0;
  double above_mean = 0;  // of the busiest's work
};

struct Evidence {
  explicit Evidence(const Part& own_part);

  uint64_t samples_in(Category category) const {
    return by_category.at(static_cast<size_t>(category));
  }

  const Part& part;
  // All of these are of running code.
  uint64_t samples = 0;
  std::array<uint64_t, kCategoryNames.size()> by_category{};
  std::vector<Hotspot> work;    // outside MPI and the OpenMP runtime, hottest first
  std::vector<Hotspot> mpi;     // where it is called
  std::vector<Hotspot> openmp;  // the regions
  std::optional<Imbalance> imbalance;
};

}  // namespace pskit::psprocess
