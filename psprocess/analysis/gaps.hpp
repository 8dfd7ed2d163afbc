// What the caveats of runs leave open. Comparisons and budgets decide from this.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "psprocess/analysis/runs.hpp"

namespace pskit::psprocess {

// The exit status of a run in which all is well: the `declared` one, else one that every run of two
// sides shares, else 0.
int normal_exit_status(const Runs& before, const Runs& after, std::optional<int> declared);

// Why no figure of these runs can be judged: "a baseline run of app was killed by signal 9."
std::optional<std::string> flaw_in(const Runs& runs, int normal_status, bool is_baseline);

// Finds how much of a figure may lie in what a run lost, did not sample or could not name.
class GapFinder {
 public:
  // All the runs that are judged together, since one may name a function that another cannot.
  explicit GapFinder(const Runs& runs);

  // Of their mean.
  Gap gap_in(const Quantity& quantity, const Runs& runs) const;

 private:
  struct RunGaps {
    std::map<std::string, Gap> of_samples;  // by event
    std::map<std::string, Gap> of_totals;   // by event
    Gap of_regions;
    Gap of_calls;
  };

  static RunGaps gaps_of(const Run& run);
  Gap gap_in(const Quantity& quantity, const Run& run) const;
  void add_unnamed(const Quantity& function, const Run& run, Gap& gap) const;

  std::map<const Run*, RunGaps> gaps_;
  std::map<std::string, std::string> modules_;  // by function
};

}  // namespace pskit::psprocess
