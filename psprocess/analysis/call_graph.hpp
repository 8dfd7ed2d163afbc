#pragma once

#include <map>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// The root of the stacks whose outermost callers are missing.
inline constexpr const char* kTruncatedName = "[truncated]";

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

// The functions of the stacks, highest inclusive cost first. However often a function, or a call,
// recurs in a stack, that stack counts for it once.
std::vector<CallNode> call_graph(const StackTable<SourceLine>& table);

struct CalledFunction {
  std::string module;
  std::string function;
  uint64_t calls = 0;
  std::vector<SourceLine> callers{};  // each with its calls as samples, most first
};

// From a processed report's exact calls; the most called first.
std::vector<CalledFunction> call_counts(const CodeSamples& calls);

}  // namespace pskit::psprocess
