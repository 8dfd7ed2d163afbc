// Reports add up within a run, and runs are the replicates.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "psprocess/analysis/observation.hpp"
#include "psprocess/analysis/run_code.hpp"

namespace pskit::psprocess {

// How much a figure may be too low by, and why.
struct Gap {
  double amount = 0;  // infinite where even that is unknown
  std::string cause{};

  void add(double more, std::string_view its_cause);
};

struct Run {
  std::string program;    // the base name of what psrun started
  std::string arguments;  // quoted for a shell
  Values values;
  std::vector<Report> totals;  // how each event was measured; their samples are all in one place
  RunCode code{};
  std::map<Quantity, Gap> gaps{};  // of single figures; gaps.hpp adds those that many share
  std::set<std::string> builds{};
  std::set<Inlines> inlines{};
  Withheld withheld{};
};

using Runs = std::vector<const Run*>;

class RunCollector {
 public:
  explicit RunCollector(bool walks_stacks) : walks_stacks_(walks_stacks) {}

  // `report` must be named.
  void add(Report report);
  // Throws where runs of one program measured an event in unlike ways.
  std::vector<Run> finish(const MetricLibrary& metrics);

 private:
  struct Entry {
    Observation observation;
    Run run{};
    std::string command_line{};
  };

  bool walks_stacks_;
  QuantityTable quantities_;
  std::map<std::string, Entry> runs_;
};

// Past the first word, which is quoted if it holds a space.
std::string arguments_in(const std::string& command_line);

}  // namespace pskit::psprocess
