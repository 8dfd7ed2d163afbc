#include "psprocess/analysis/gaps.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "common/files.hpp"

namespace pskit::psprocess {
namespace {

// Empty where no report has one, as after psrun --pid.
std::optional<int> exit_status_of(const Run& run) {
  std::optional<int> status;
  for (const Report& report : run.totals) status = std::max(status, report.execution.exit_status);
  return status;
}

std::optional<std::string> flaw_in(const Run& run, int normal_status) {
  for (const Report& report : run.totals) {
    for (const Caveat& caveat : caveats_of(report)) {
      if (caveat.kind == CaveatKind::kKilled) {
        return fmt::format("was killed by signal {}.", caveat.amount);
      }
      if (caveat.kind == CaveatKind::kIncomplete) return "is incomplete: " + caveat.reason;
    }
  }
  const int status = exit_status_of(run).value_or(normal_status);
  if (status == normal_status) return std::nullopt;
  return fmt::format(
      "failed: its exit status is {0}, not {1}. If that is how it should end, give the budget's "
      "root "
      "exit-status=\"{0}\".",
      status, normal_status);
}

// System time is outside the user domain by the config's own choice, so it is no gap.
Gap gap_in_samples(const Report& report, const Caveats& caveats) {
  const Profile& profile = *report.profile();
  const Column& column = profile.columns.front();
  Gap gap;
  if (column.total && column.total->is_estimate()) {
    gap.add(static_cast<double>(column.total->value) - cost_of(profile.total_samples(0), column),
            "the event had a counter for part of the time only; sample fewer events");
    return gap;
  }
  gap.add(cost_of(caveats.amount_of(CaveatKind::kLost), column),
          "samples were lost; raise the threshold");
  gap.add(cost_of(caveats.amount_of(CaveatKind::kUnfocusable), column),
          "--focus left out stacks that lack their callers");
  // Beside the run's first report, the loss is known.
  if (caveats.amount_of(CaveatKind::kSharedLoss) > 0 && caveats.amount_of(CaveatKind::kLost) == 0) {
    gap.add(INFINITY, "samples may have been lost; give all the run's reports");
  }
  if (caveats.amount_of(CaveatKind::kLostRecords) > 0) {
    gap.add(INFINITY, "records of threads and libraries were lost; raise the threshold");
  }
  gap.add(static_cast<double>(caveats.amount_of(CaveatKind::kUntimedGap)),
          "part of the run is in no sample; the notes say why");
  const uint64_t unsampled = unsampled_amount(caveats);
  const double all_unsampled = column.total ? static_cast<double>(unsampled) : INFINITY;
  if (caveats.has(CaveatKind::kThrottled)) {
    gap.add(all_unsampled, "the kernel paused sampling; raise the threshold");
  } else if (caveats.has(CaveatKind::kNoAgent)) {
    gap.add(all_unsampled, "some processes ran without the timer engine's agent");
  } else if (is_notable(unsampled, column)) {
    gap.add(static_cast<double>(unsampled), "part of the run is in no sample; the notes say why");
  }
  return gap;
}

}  // namespace

int normal_exit_status(const Runs& before, const Runs& after, std::optional<int> declared) {
  if (declared) return *declared;
  std::set<std::optional<int>> statuses;
  for (const Runs* runs : {&before, &after}) {
    for (const Run* run : *runs) statuses.insert(exit_status_of(*run));
  }
  return statuses.size() == 1 && !before.empty() ? statuses.begin()->value_or(0) : 0;
}

std::optional<std::string> flaw_in(const Runs& runs, int normal_status, bool is_baseline) {
  for (const Run* run : runs) {
    if (const auto flaw = flaw_in(*run, normal_status)) {
      return fmt::format("a {}run of {} {}", is_baseline ? "baseline " : "", run->program, *flaw);
    }
  }
  return std::nullopt;
}

GapFinder::GapFinder(const Runs& runs) {
  for (const Run* run : runs) {
    gaps_[run] = gaps_of(*run);
    modules_.insert(run->code.modules.begin(), run->code.modules.end());
  }
}

GapFinder::RunGaps GapFinder::gaps_of(const Run& run) {
  RunGaps gaps;
  for (const Report& report : run.totals) {
    const Caveats caveats = caveats_of(report);
    if (caveats.has(CaveatKind::kRegionsFull) || caveats.has(CaveatKind::kRegionsDamaged)) {
      for (Gap* gap : {&gaps.of_regions, &gaps.of_calls}) {
        gap->add(INFINITY, "the library's memory ran out, or was overwritten");
      }
    }
    if (caveats.amount_of(CaveatKind::kRefusedMarks) > 0) {
      gaps.of_regions.add(INFINITY, "the library refused to begin or end a region");
    }
    // The reports of a run's events each tell of the same calls.
    const auto missed = static_cast<double>(caveats.amount_of(CaveatKind::kMissedCalls));
    gaps.of_calls.add(missed - gaps.of_calls.amount, "the call counts miss some calls");

    if (report.profile() == nullptr) continue;
    const Column& column = report.profile()->columns.front();
    Gap& of_samples = gaps.of_samples[column.event.name] = gap_in_samples(report, caveats);
    if (!column.total) gaps.of_totals[column.event.name] = of_samples;
    const auto nowhere = run.code.unnamed.find({column.event.name, kUnknownModule});
    if (nowhere != run.code.unnamed.end() &&
        is_notable(static_cast<uint64_t>(std::min(nowhere->second.lost, 1e19)), column)) {
      of_samples.add(nowhere->second.lost, "many samples are in no known module");
    }
  }
  return gaps;
}

Gap GapFinder::gap_in(const Quantity& quantity, const Runs& runs) const {
  Gap mean;
  for (const Run* run : runs) {
    const Gap own = gap_in(quantity, *run);
    mean.add(own.amount / static_cast<double>(runs.size()), own.cause);
  }
  return mean;
}

Gap GapFinder::gap_in(const Quantity& quantity, const Run& run) const {
  const RunGaps& shared = gaps_.at(&run);
  Gap gap;
  const auto add_from = [&](const auto& gaps, const auto& key) {
    const auto found = gaps.find(key);
    if (found != gaps.end()) gap.add(found->second.amount, found->second.cause);
  };
  add_from(run.gaps, quantity);
  if (quantity.scope == Quantity::Scope::kRegion) {
    gap.add(shared.of_regions.amount, shared.of_regions.cause);
  }
  if (quantity.is_metric) return gap;
  add_from(quantity.scope == Quantity::Scope::kRun ? shared.of_totals : shared.of_samples,
           quantity.name);
  if (quantity.scope != Quantity::Scope::kFunction) return gap;
  if (quantity.name == kCallsEvent) gap.add(shared.of_calls.amount, shared.of_calls.cause);
  add_unnamed(quantity, run, gap);
  return gap;
}

// Only the function's own module can hide it; but where a run does not show it at all, so can the
// program, which may have another name on that side.
void GapFinder::add_unnamed(const Quantity& function, const Run& run, Gap& gap) const {
  const auto home = modules_.find(function.place);
  if (home == modules_.end() && !run.gaps.contains(function)) return;
  const bool is_seen = run.code.modules.contains(function.place) || run.values.contains(function);
  std::set<std::string> modules;
  if (home != modules_.end()) modules.insert(home->second);
  if (!is_seen && !run.totals.empty())
    modules.insert(base_name(run.totals[0].execution.executable));
  for (const std::string& module : modules) {
    const auto found = run.code.unnamed.find({function.name, module});
    if (found == run.code.unnamed.end()) continue;
    gap.add(found->second.lost + (is_seen ? 0 : found->second.stripped),
            fmt::format("samples of {} have no names; give the file that ran with -e", module));
  }
}

}  // namespace pskit::psprocess
