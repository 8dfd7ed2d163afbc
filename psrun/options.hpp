// psrun's flags and environment variables, checked against each other.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "libpsmeasure/plan/plan.hpp"
#include "libpsmeasure/record/output/format.hpp"
#include "libpsmeasure/record/sources/source.hpp"

namespace pskit::psrun {

enum class Action { kMeasure, kRunUnmeasured, kExplain, kList, kHelp, kVersion };

// Where --against puts the reports, under the folder of -o.
inline constexpr const char* kBaselineFolder = "baseline/";
inline constexpr const char* kCurrentFolder = "current/";

struct Options {
  Action action = Action::kMeasure;
  std::vector<std::string> command;

  std::string config;
  bool installed_presets_only = false;
  std::vector<std::string> events;
  std::optional<uint64_t> threshold;
  std::optional<uint64_t> ambient_threshold;  // from the environment, so perhaps not for this run
  std::optional<Domain> domain;
  std::optional<Callgraph> callgraph;
  bool records_data = false;
  std::optional<EngineKind> engine;
  Fallback fallback = Fallback::kAuto;
  std::optional<CacheGeometry> caches;
  Scope scope;

  std::optional<pid_t> pid;
  std::optional<double> delay_seconds;
  std::optional<double> duration_seconds;
  unsigned repeat = 1;
  std::optional<std::string> against;  // the program to run by turns with the command's

  std::string output;
  Format format = Format::kXml;
  std::string annotation;
  std::vector<int> snapshot_signals;
  bool records_md5 = false;
  std::optional<unsigned> resource_seconds;  // between the samples of a resource report
  bool resources_only = false;
  bool prints_summary = false;
  bool is_quiet = false;
};

// Throws on a misuse.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text();

}  // namespace pskit::psrun
