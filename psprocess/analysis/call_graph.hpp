#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsreport/model/profile.hpp"

namespace pskit::psprocess {

struct Cost {
  uint64_t self = 0;
  uint64_t inclusive = 0;
};

struct CallNode {
  std::string module;
  std::string function;
  Cost cost{};
  // By index. The cost is the callee's, when it is called from there.
  std::map<size_t, Cost> callers{};
  std::map<size_t, Cost> callees{};
  bool is_recursive = false;
};

// The functions of a named profile's stacks, highest inclusive cost of the first column first.
// However often a function, or a call, recurs in a stack, that stack counts for it once.
std::vector<CallNode> call_graph(const Profile& profile);

struct CalledFunction {
  std::string module;
  std::string function;
  uint64_t calls = 0;
  std::vector<CalledFunction> callers{};  // each with its calls of this one, most first
};

// From a report's exact calls, once they are named; the most called first.
std::vector<CalledFunction> call_counts(const Profile& calls);

}  // namespace pskit::psprocess
