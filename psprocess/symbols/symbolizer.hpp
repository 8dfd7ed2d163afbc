#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "libpsreport/report.hpp"
#include "psprocess/symbols/binary.hpp"
#include "psprocess/symbols/module_finder.hpp"

namespace pskit::psprocess {

// Turns raw profiles into processed ones. It opens each binary once, and every sample ends up on
// some line, if only an unknown one.
class Symbolizer {
 public:
  explicit Symbolizer(const MappingOptions& options) : options_(options), finder_(options) {}

  // Adds the modules' samples to the profile's source map, and drops the modules.
  void name_samples(Report& report);
  // After the last report: throws where an executable of the options had no part in any.
  void require_executables_used() const;

 private:
  struct Opened {
    std::unique_ptr<Binary> binary;
    std::string failure;  // why there is none
  };

  Opened& open(const Module& module);
  void name_module(const Module& module, uint64_t profile_samples, SourceMap& map);

  const MappingOptions& options_;
  ModuleFinder finder_;
  std::map<Module::Identity, Opened> opened_;
  std::vector<Module> seen_;  // without samples
  std::set<std::string> programs_;
};

std::string name_of(Mapper mapper);

}  // namespace pskit::psprocess
