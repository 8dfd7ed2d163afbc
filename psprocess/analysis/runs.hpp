// Reports add up within a run, and runs are the replicates.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "psprocess/analysis/observation.hpp"

namespace pskit::psprocess {

struct Run {
  std::string program;    // the base name of what psrun started
  std::string arguments;  // quoted for a shell
  Values values;
  std::vector<Report> totals;  // how each event was measured; they hold no samples
};

class RunCollector {
 public:
  // `report` must be processed.
  void add(Report report);
  // Throws where runs of one program measured an event in unlike ways.
  std::vector<Run> finish(const MetricLibrary& metrics);

 private:
  struct Entry {
    Observation observation;
    std::string program{};
    std::string command_line{};
  };

  QuantityTable quantities_;
  std::map<std::string, Entry> runs_;
};

// Past the first word, which is quoted if it holds a space.
std::string arguments_in(const std::string& command_line);

}  // namespace pskit::psprocess
