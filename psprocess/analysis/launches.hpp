#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libpsreport/model/execution.hpp"

namespace pskit::psprocess {

// Finds which reports are of one run.
//
// A rank cannot always tell. MPICH gives a launch no name, so its nodes know nothing of each other,
// and all the launches within one Slurm step get the same name. So ranks are put together here: a
// run has one job name and one size, and each of its ranks once. Where that leaves a choice, ranks
// go with those that ran at the same time, or else the nearest. The order of adding has no effect.
class Launches {
 public:
  struct Launch {
    std::string name;
    unsigned size = 0;
    std::set<unsigned> ranks{};
    std::optional<double> wall_seconds{};  // the longest of its reports
  };
  struct Grouping {
    std::vector<Launch> launches;
    std::vector<std::string> notes;  // of ranks that appear twice
    // Whether the runs are other than their reports say.
    bool is_regrouped = false;
    std::map<std::string, std::string> name_by_member;

    const std::string& run_of(const Execution& execution) const;
  };

  void add(const Execution& execution);
  Grouping group() const;

 private:
  // Reports that are known to be of one run.
  struct Piece : Launch {
    bool can_join = false;
    std::string job{};
    std::set<std::string> stated_runs{};
    std::vector<std::string> members{};
    double start = 0;  // in seconds since 1970
    double end = 0;
  };
  using Pieces = std::vector<Piece>;
  enum class Round { kSameNode, kSameTime, kNearest };

  static std::optional<double> distance(const Piece& launch, const Piece& later, Round round);
  static Pieces joined(Pieces pieces, Round round);
  std::vector<std::string> notes_on(const Pieces& launches) const;

  std::map<std::string, Piece> pieces_;  // by member
  // Early releases say nothing that would part two starts of a rank. By run and rank.
  std::map<std::pair<std::string, unsigned>, std::set<std::string>> unparted_processes_;
};

}  // namespace pskit::psprocess
