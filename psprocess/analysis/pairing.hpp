// Which runs are to be compared with which, and what makes them less than comparable.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/runs.hpp"

namespace pskit::psprocess {

using Runs = std::vector<const Run*>;

struct Pairing {
  std::string program;
  Runs before;
  Runs after;
};

// By name, and by arguments too where both sides have the same several. Warnings go into `notes`.
std::vector<Pairing> pair_programs(const std::vector<Run>& before, const std::vector<Run>& after,
                                   std::vector<std::string>& notes);

}  // namespace pskit::psprocess
