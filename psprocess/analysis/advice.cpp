#include "psprocess/analysis/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/escape.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

// Below this, a share of 50% is uncertain by more than 10 points.
constexpr uint64_t kEnoughSamples = 100;
constexpr uint64_t kPlentyOfSamples = 1000;

// 1, 2 or 5 times a power of ten.
uint64_t round_down(uint64_t number) {
  uint64_t power = 1;
  while (power <= number / 10) power *= 10;
  return power * (number / power >= 5 ? 5 : number / power >= 2 ? 2 : 1);
}

std::string too_few_samples(const Merged& merged, const Column& column, uint64_t samples) {
  const std::string problem =
      samples == 0
          ? "There are no samples"
          : fmt::format("Only {}: too few to trust, since a share may be off by {:.0f} points",
                        counted(samples, "sample"),
                        std::min(100.0, 98 / std::sqrt(static_cast<double>(samples))));
  if (column.total && column.total->value == 0) {
    return fmt::format("{}: {} never occurred.", problem, column.event.name);
  }
  if (waiting_warning(merged)) return problem + ". The program mostly waited.";
  const auto threshold = better_threshold(merged);
  if (!threshold) return problem + ". Run for longer, or use psrun --repeat.";
  const std::string event = is_substituted_by_time(merged.report)
                                ? fmt::format("-e {} ", shell_quote(column.event.name))
                                : "";
  return fmt::format("{}. Use `psrun {}-t {}`, or run for longer.", problem, event, *threshold);
}

// In a report that is incomplete, the cause is told already.
bool has_too_few_samples(const Report& report) {
  const Profile* profile = report.profile();
  return profile != nullptr && profile->total_samples(0) < kEnoughSamples &&
         profile->columns.front().period > 1 && !report.execution.incomplete;
}

}  // namespace

std::vector<std::string> mapping_notes(const Report& report) {
  std::vector<std::string> notes;
  for (const Profile* profile : {report.profile(), &report.calls}) {
    if (profile == nullptr || !profile->naming) continue;
    for (const std::string& note : profile->naming->advice) add_once(notes, note);
  }
  return notes;
}

std::optional<std::string> waiting_warning(const Merged& merged) {
  // The start of any program is mostly waiting.
  constexpr double kLeastSeconds = 0.2;
  const Execution& run = merged.report.execution;
  const Profile* profile = merged.report.profile();
  if (!run.wall_seconds || !run.cpu_seconds ||
      *run.wall_seconds < kLeastSeconds * static_cast<double>(merged.runs.size()) ||
      (profile != nullptr && profile->columns.front().event.name == "ITIMER_REAL")) {
    return std::nullopt;
  }
  const size_t ranks = std::max<size_t>(merged.ranks.size(), 1);
  const double cpu_seconds = run.cpu_seconds->total() / static_cast<double>(ranks);
  if (cpu_seconds >= *run.wall_seconds / 2) return std::nullopt;
  return fmt::format(
      "The program mostly waited, or queued for a CPU: in {}, {} ran for {}, and only "
      "that time is measured here. To see what it waited for, use `psrun -c wallclock`.",
      duration_text(*run.wall_seconds * 1e9), ranks > 1 ? "the mean rank" : "it",
      duration_text(cpu_seconds * 1e9));
}

std::optional<uint64_t> better_threshold(const Merged& merged) {
  const Report& report = merged.report;
  if (!has_too_few_samples(report)) return std::nullopt;
  const Column& column = report.profile()->columns.front();
  const uint64_t samples = std::max<uint64_t>(report.profile()->total_samples(0), 1);
  const uint64_t plenty = column.total ? column.total->value / kPlentyOfSamples
                                       : column.period / kPlentyOfSamples * samples;
  const uint64_t threshold =
      std::max(round_down(plenty), lowest_useful_threshold(column.event, report.method.engine));
  const bool would_help = threshold < column.period && !(column.total && column.total->value == 0);
  return would_help ? std::optional(threshold) : std::nullopt;
}

bool is_substituted_by_time(const Report& report) {
  const Event& event = report.profile()->columns.front().event;
  const std::vector<Caveat> substitutions = report.caveats.of_kind(CaveatKind::kSubstituted);
  return event.nanoseconds_per_unit() > 0 &&
         std::ranges::count(substitutions, event.name, &Caveat::replacement) > 0;
}

std::optional<std::string> sample_warning(const Merged& merged) {
  if (!has_too_few_samples(merged.report)) return std::nullopt;
  const Profile& profile = *merged.report.profile();
  return too_few_samples(merged, profile.columns.front(), profile.total_samples(0));
}

std::vector<std::string> advice_on(const Merged& merged) {
  const Report& report = merged.report;
  const Profile* profile = report.profile();
  std::vector<std::string> advice = mapping_notes(report);
  if (profile == nullptr) {
    advice.emplace_back(
        "A counting report has no functions or lines; for those, use `psrun -c profile`.");
    return advice;
  }
  if (const auto warning = sample_warning(merged)) advice.push_back(*warning);
  return advice;
}

}  // namespace pskit::psprocess
