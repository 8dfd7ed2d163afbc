#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "psprocess/inputs/input_files.hpp"
#include "psprocess/options.hpp"

namespace pskit::psprocess {

// What becomes of the times of samples.
enum class TimeUse {
  kNone,
  kCopied,   // as they are
  kWelcome,  // those that there are go on one grid
  kNeeded    // all do, and the options' window cuts them
};

// The reports of one side of a comparison, or of all there is.
//
// Only the last report settles the grid that their times share, so that takes two readings. The
// first keeps the reports for the second, unless they are many and their files can be read again.
class Inputs {
 public:
  Inputs(const std::vector<InputFile>& files, const Options& options, TimeUse use)
      : files_(files), options_(options), use_(use) {}

  // The finest grid that holds all their times; empty where they need none. Throws where a report
  // lacks times that are needed.
  std::optional<Timeline> survey();
  // That grid, or one that covers more. Throws where the window is outside these runs.
  void use_grid(const std::optional<Timeline>& grid);
  void read(const std::function<void(Report)>& consume);

  // The name of an input that keeps read() from being called again.
  std::optional<std::string> drained_pipe() const;

 private:
  void read_files(const std::function<void(Report)>& consume);
  void put_on_grid(Report& report) const;

  const std::vector<InputFile>& files_;
  const Options& options_;
  TimeUse use_;
  bool was_read_ = false;
  std::optional<std::vector<Report>> kept_;
  TimeAxis axis_;
  std::optional<Timeline> grid_;
  std::optional<SliceRange> window_;
};

}  // namespace pskit::psprocess
