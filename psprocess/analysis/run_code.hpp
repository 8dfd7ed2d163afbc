#pragma once

#include <map>
#include <string>

#include "psprocess/analysis/observation.hpp"

namespace pskit::psprocess {

// What a run's samples say of its functions, beyond the cost of each symbol. Costs are absolute.
struct RunCode {
  struct Unnamed {
    double lost = 0;      // its binary was missing, or had changed
    double stripped = 0;  // no symbol holds it
  };

  std::map<std::string, std::string> modules{};  // the file name of each function's
  std::map<std::pair<std::string, std::string>, Unnamed> unnamed{};  // by event and file name

  // The next four are by whole function.
  Values in_nameless_bodies{};
  Values perhaps_in_nameless_bodies{};
  Values with_callees{};
  Values with_callees_in_cut_stacks{};
  // By event, for those that have stacks: the cost of the stacks that lack callers, or their names.
  std::map<std::string, double> in_cut_stacks{};

  // `report` must be named. Only a limit on callees needs the walk through its stacks.
  void add(const Report& report, bool walks_stacks);
};

}  // namespace pskit::psprocess
