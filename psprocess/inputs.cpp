#include "psprocess/inputs.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "libpsreport/model/slicing.hpp"
#include "psprocess/inputs/reading.hpp"

namespace pskit::psprocess {
namespace {

// About 100 MB. A report's descriptions weigh as much as some samples do.
constexpr size_t kMostKeptSamples = 1000000;
constexpr size_t kSamplesOfDescriptions = 100;

[[noreturn]] void refuse_for_lack_of_times(const Report& report) {
  const std::string name = report.execution.command;
  if (report.method.is_simulated())
    fail(
        "the run of {} is simulated, so it has no times; mark the part as a region, or use "
        "`psrun -c profile`",
        name);
  if (report.profile() == nullptr) {
    fail(
        "the counts of {} have no times; take a profile, or count a part of the run with `psrun "
        "--delay` and `--duration`",
        name);
  }
  fail("the profile of {} does not say when its samples fell; measure it again with this psrun",
       name);
}

}  // namespace

std::optional<Timeline> Inputs::survey() {
  if (use_ < TimeUse::kWelcome) return std::nullopt;
  const bool has_pipe = std::ranges::any_of(files_, is_pipe);
  size_t samples = 0;
  kept_.emplace();
  read_files([&](Report report) {
    const Profile* profile = report.profile();
    if (profile != nullptr && profile->timeline) {
      axis_.add(report);
    } else if (use_ == TimeUse::kNeeded) {
      refuse_for_lack_of_times(report);
    }
    samples += kSamplesOfDescriptions + (profile != nullptr ? profile->samples.size() : 0);
    if (samples > kMostKeptSamples && !has_pipe) kept_.reset();
    if (kept_) kept_->push_back(std::move(report));
  });
  return grid_ = axis_.line_up();
}

void Inputs::use_grid(const std::optional<Timeline>& grid) {
  if (!grid_ || !grid) return;
  if (options_.window.is_given()) window_ = options_.window.slices_of(*grid, grid_->span);
  grid_ = grid;
}

void Inputs::read(const std::function<void(Report)>& consume) {
  const auto pass_on = [&](Report report) {
    put_on_grid(report);
    consume(std::move(report));
  };
  if (!kept_) return read_files(pass_on);
  for (const Report& report : *kept_) pass_on(report);
}

std::optional<std::string> Inputs::drained_pipe() const {
  const auto pipe = std::ranges::find_if(files_, is_pipe);
  return pipe != files_.end() && !kept_ ? std::optional(pipe->path) : std::nullopt;
}

void Inputs::read_files(const std::function<void(Report)>& consume) {
  read_inputs(files_, options_.keeps_going, use_ == TimeUse::kNone ? Times::kSkip : Times::kRead,
              consume, /*is_quiet=*/std::exchange(was_read_, true));
}

void Inputs::put_on_grid(Report& report) const {
  if (!grid_ || report.profile() == nullptr || !report.profile()->timeline) return;
  const uint64_t offset = axis_.offset_of(report.execution);
  if (window_) return cut_report(report, *grid_, offset, *window_);
  move_to_grid(*report.profile(), *grid_, offset);
  if (use_ == TimeUse::kNeeded) keep_timed_samples(report);
}

}  // namespace pskit::psprocess
