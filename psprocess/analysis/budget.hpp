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
  bool has_callees = false;
};

struct Budget {
  std::vector<Limit> limits;
  std::optional<int> exit_status{};  // of a run in which all is well
  bool fails_if_undecided = false;
};

// Whatever is not understood is an error that names the file, the line, the cause and the fix.
Budget read_budget(const std::string& path);

enum class Outcome {
  kKept,
  kUndecided,  // the change is over the limit, but the runs are too few to tell it from noise
  kBroken
};

std::string_view name_of(Outcome outcome);

struct Finding {
  Outcome outcome = Outcome::kKept;
  std::string text;
};

// One finding for each bound and program. Throws where a limit cannot be judged: that is never a
// pass. `baseline` may be empty.
std::vector<Finding> check_budget(const Budget& budget, const std::vector<Run>& baseline,
                                  const std::vector<Run>& runs, const EventTable& events);

}  // namespace pskit::psprocess
