#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"
#include "psprocess/symbols/module_finder.hpp"
#include "psprocess/symbols/module_namer.hpp"

namespace pskit::psprocess {

// Turns raw reports into processed ones. It opens each binary once, and every sample ends up on
// some line, if only an unknown one.
class Symbolizer {
 public:
  explicit Symbolizer(const MappingOptions& options) : options_(options), finder_(options) {}

  // Names the locations of its profile and its calls that have no line yet.
  void name_samples(Report& report);
  // Just the code whose names the report itself holds. Those fit no other report, so this comes
  // before any merging.
  void name_fileless_code(Report& report);
  ModuleNamer& namer_of(const Module& module);
  const OwnCode& own_code() const { return options_.own_code; }
  // After the last report: throws where an executable of the options had no part in any.
  void require_executables_used() const;

 private:
  void name_locations(Profile& profile);

  const MappingOptions& options_;
  ModuleFinder finder_;
  std::map<Module::Identity, std::unique_ptr<ModuleNamer>> namers_;
  std::set<std::string> programs_;
};

}  // namespace pskit::psprocess
