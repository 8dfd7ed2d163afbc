// Which runs are to be compared with which, and what makes them less than comparable.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/runs.hpp"

namespace pskit::psprocess {

struct Pairing {
  std::string program;
  Runs before;
  Runs after;
  int normal_status = 0;
};

// By name, and by arguments too where both sides have the same several. Warnings go into `notes`.
std::vector<Pairing> pair_programs(const std::vector<Run>& before, const std::vector<Run>& after,
                                   std::optional<int> declared_status,
                                   std::vector<std::string>& notes);

}  // namespace pskit::psprocess
