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

  // Moves samples, stacks and calls into source maps. Returns the profile's modules.
  std::vector<Module> name_samples(Report& report);
  ModuleNamer& namer_of(const Module& module);
  // After the last report: throws where an executable of the options had no part in any.
  void require_executables_used() const;

 private:
  std::vector<Module> name_code(CodeSamples& code);

  const MappingOptions& options_;
  ModuleFinder finder_;
  std::map<Module::Identity, std::unique_ptr<ModuleNamer>> namers_;
  std::set<std::string> programs_;
};

}  // namespace pskit::psprocess
