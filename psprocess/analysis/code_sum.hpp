#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>

#include "libpsreport/model/report.hpp"
#include "libpsreport/model/stack_sums.hpp"
#include "psprocess/analysis/line_sums.hpp"

namespace pskit::psprocess {

// Adds up samples by address, by line and by stack. The order of adding does not show.
class CodeSum {
 public:
  void add(CodeSamples code);
  CodeSamples result() const;

 private:
  struct ModuleSum {
    uint32_t id = 0;  // in order of arrival
    Module module;    // with its samples, until there are others to add
    std::map<uint64_t, Symbol> symbols;
    std::unordered_map<uint64_t, uint64_t> samples;
  };

  std::map<Module::Identity, ModuleSum> modules_;
  StackSums<CodeAddress> stacks_;
  LineSums lines_;
  StackSums<SourceLine> named_stacks_;
  std::set<std::string> line_readers_;
  std::set<std::string> notes_;
};

}  // namespace pskit::psprocess
