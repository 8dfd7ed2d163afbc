#pragma once

#include <optional>
#include <string>
#include <vector>

#include "psprocess/symbols/module_finder.hpp"
#include "psprocess/views/text_view.hpp"

namespace pskit::psprocess {

enum class Action { kProcess, kHelp, kVersion };
enum class Format { kText, kXml };

struct Options {
  Action action = Action::kProcess;
  std::vector<std::string> inputs;
  MappingOptions mapping;
  Format format = Format::kText;
  std::optional<std::string> output;
  Style style;
  Sections sections;
  std::vector<std::string> source_directories;
};

// Throws on a misuse.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();
std::string version_text();

}  // namespace pskit::psprocess
