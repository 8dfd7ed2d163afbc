#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/analysis/lens.hpp"
#include "psprocess/analysis/time_axis.hpp"
#include "psprocess/formats.hpp"
#include "psprocess/symbols/module_finder.hpp"

namespace pskit::psprocess {

enum class Action { kAnalyse, kProcessToXml, kCombine, kExtract, kHelp, kVersion };

struct Options {
  Action action = Action::kAnalyse;
  std::vector<std::string> inputs;
  std::vector<std::string> patterns;
  std::vector<std::string> baseline;
  bool keeps_going = false;
  std::vector<std::string> metric_files;
  std::optional<std::string> budget;
  Window window;
  MappingOptions mapping;
  LensOptions lens;
  std::vector<std::string> source_directories;
  const Format* format = nullptr;
  std::optional<std::string> output;
  ViewOptions view;
};

// Throws on a misuse.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();
std::string version_text();

}  // namespace pskit::psprocess
