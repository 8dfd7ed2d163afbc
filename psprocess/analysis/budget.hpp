#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/comparison.hpp"

namespace pskit::psprocess {

struct Limit {
  std::string origin;  // FILE:LINE
  Quantity quantity;
  std::optional<std::string> program{};
  std::optional<double> min{};
  std::optional<double> max{};
  std::optional<double> max_increase{};  // as a fraction of the baseline
  std::optional<double> max_decrease{};
};

// Whatever is not understood is an error that names the file, the line, the cause and the fix.
std::vector<Limit> read_budget(const std::string& path);

struct Finding {
  bool is_broken = false;
  std::string text;
};

// One finding for each bound and program. Throws where a limit cannot be judged: that is never a
// pass. `comparison` may be null.
std::vector<Finding> check_budget(const std::vector<Limit>& limits, const std::vector<Run>& runs,
                                  const Comparison* comparison, const EventTable& events);

}  // namespace pskit::psprocess
