#include "psprocess/analyse.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "libpsreport/model/companions.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/launches.hpp"
#include "psprocess/analysis/sharing.hpp"
#include "psprocess/inputs.hpp"

namespace pskit::psprocess {
namespace {

struct Side {
  std::vector<Part> parts;
  std::vector<Run> runs;
};

bool shows_times(const Options& options) {
  return options.view.sections.timeline || options.format->name == "html";
}

TimeUse time_use_of(const Options& options) {
  const Sections& sections = options.view.sections;
  if (options.window.is_given() || sections.timeline || has_key(sections.by, Key::kTime) ||
      options.format->lists_samples) {
    return TimeUse::kNeeded;
  }
  return shows_times(options) ? TimeUse::kWelcome : TimeUse::kNone;
}

bool is_split_one_by_one(const Report& report, const Keys& by) {
  if (report.profile() != nullptr) return std::ranges::any_of(by, is_task);
  return !by.empty() && std::ranges::all_of(by, is_task_or_region);
}

// What the views need of each report of one part, since their sum has no ranks, processes or
// threads.
class TaskDetails {
 public:
  TaskDetails(const Report& first, const Keys& by, const Options& options, bool is_baseline)
      : keeps_reports_(options.format->lists_samples) {
    if (is_split_one_by_one(first, by)) {
      rows_.emplace(by, first.events().size());
      if (by.size() == 1 && is_task(by.front())) spread_.emplace(by.front());
    }
    if (is_baseline || first.profile() == nullptr) return;
    if (shows_times(options)) times_.emplace();
    if (first.profile()->records_states && options.format->shows_comparisons) waits_.emplace();
  }

  bool needs(const Report& report) {
    if (times_ && !report.profile()->timeline) times_.reset();
    return rows_ || times_ || waits_ || keeps_reports_;
  }

  void add(Report named, Symbolizer& symbolizer) {
    if (rows_) rows_->add(named);
    if (times_) times_->add(named);
    if (waits_) waits_->add(named, symbolizer);
    if (keeps_reports_) reports_.push_back(named);
    if (spread_) spread_->add(std::move(named));
  }

  void move_into(Part& part, const Keys& by, const MetricLibrary& metrics) {
    if (rows_) part.split = std::move(*rows_).finish(event_columns(part.report(), by));
    if (spread_) {
      part.spread = spread_->finish(metrics);
      part.merged.report.caveats.add(part.spread->caveats);
    }
    if (times_) part.times = std::move(*times_).finish(part.merged.runs.size());
    if (waits_) part.waiting = std::move(*waits_).finish(part.column());
    part.reports = std::move(reports_);
  }

 private:
  std::optional<Aggregator> rows_;
  std::optional<SpreadBuilder> spread_;
  std::optional<TimedSumBuilder> times_;
  std::optional<WaitingBuilder> waits_;
  bool keeps_reports_;
  std::vector<Report> reports_;
};

Part part_of(Merged sum, const Analysis& analysis) {
  analysis.symbolizer.name_samples(sum.report);
  Part part{std::move(sum)};
  for (const Key key : {Key::kModule, Key::kFile, Key::kFunction, Key::kLine}) {
    if (part.profile() != nullptr) part.by_code.push_back(aggregate(*part.profile(), {key}));
  }
  if (const Profile* profile = part.profile(); profile != nullptr && profile->records_data)
    part.data = {aggregate(*profile, {Key::kData}), aggregate(*profile, {Key::kData, Key::kLine})};
  return part;
}

RunCollector new_run_collector(const Analysis& analysis) {
  return RunCollector(std::ranges::any_of(analysis.budget.limits, &Limit::has_callees));
}

// A companion is analysed as a report of its own, in the formats that set events side by side.
void read_each_event(Inputs& inputs, const Options& options,
                     const std::function<void(Report)>& consume) {
  const auto take_apart = [&](Report report) {
    std::vector<Report> companions = take_companions(report);
    consume(std::move(report));
    for (Report& companion : companions) {
      if (options.format->shows_comparisons) consume(std::move(companion));
    }
  };
  inputs.read(take_apart);
}

// Which ranks ran together is known only after the last, and keeping each apart until then would
// take memory for each.
std::vector<Run> regrouped_runs(Inputs& inputs, const Options& options,
                                const Launches::Grouping& grouping, const Analysis& analysis) {
  if (const auto pipe = inputs.drained_pipe())
    fail("telling these launches apart takes two readings, but {} is a pipe; save it to a file",
         *pipe);
  RunCollector runs = new_run_collector(analysis);
  const auto add = [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    analysis.symbolizer.name_samples(report);
    report.execution.run = grouping.run_of(report.execution);
    runs.add(std::move(report));
  };
  read_each_event(inputs, options, add);
  return runs.finish(analysis.metrics);
}

// Naming the sum is quickest, so each report is named by itself only where that is needed.
Side read_side(Inputs& inputs, const Options& options, bool is_baseline, const Analysis& analysis) {
  const Keys by = is_baseline ? Keys() : options.view.sections.by;
  const bool needs_runs = options.budget || !options.baseline.empty();
  Merger merger;
  RunCollector runs = new_run_collector(analysis);
  Launches launches;
  std::map<std::string, TaskDetails> details;
  read_each_event(inputs, options, [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    TaskDetails& own =
        details.try_emplace(likeness(report), report, by, options, is_baseline).first->second;
    if (own.needs(report) || needs_runs) {
      Report named = report;
      analysis.symbolizer.name_samples(named);
      if (needs_runs) {
        launches.add(named.execution);
        runs.add(named);
      }
      own.add(std::move(named), analysis.symbolizer);
    }
    merger.add(std::move(report));
  });

  const Launches::Grouping grouping = launches.group();
  Side side{{},
            grouping.is_regrouped ? regrouped_runs(inputs, options, grouping, analysis)
                                  : runs.finish(analysis.metrics)};
  for (Merged& sum : merger.finish()) {
    Part& part = side.parts.emplace_back(part_of(std::move(sum), analysis));
    details.at(likeness(part.report())).move_into(part, by, analysis.metrics);
    if (!part.split && !by.empty() && part.profile() != nullptr)
      part.split = aggregate(*part.profile(), by);
  }
  std::ranges::stable_sort(side.parts, {}, &Part::is_companion);
  return side;
}

}  // namespace

void analyse(const std::vector<InputFile>& files, const std::vector<InputFile>& baseline,
             const Options& options, Analysis& analysis) {
  if (options.budget) analysis.budget = read_budget(*options.budget);
  Inputs inputs(files, options, time_use_of(options));
  const bool cuts_baseline = options.window.is_given() && !baseline.empty();
  Inputs earlier_inputs(baseline, options, cuts_baseline ? TimeUse::kNeeded : TimeUse::kNone);
  // Both sides are cut at the same bounds.
  const std::optional<Timeline> own_grid = inputs.survey();
  const std::optional<Timeline> grid = common_grid(own_grid, earlier_inputs.survey());
  inputs.use_grid(grid);
  earlier_inputs.use_grid(grid);

  Side own = read_side(inputs, options, false, analysis);
  analysis.parts = std::move(own.parts);
  const auto has_states = [](const Part& part) {
    return part.profile() != nullptr && part.profile()->records_states;
  };
  if (std::ranges::any_of(options.view.sections.by, is_of_waiting) &&
      std::ranges::none_of(analysis.parts, has_states))
    fail("the report does not say when its threads waited; measure with `psrun -c wallclock`");
  const auto has_data = [](const Part& part) { return part.data.has_value(); };
  if (has_key(options.view.sections.by, Key::kData) &&
      std::ranges::none_of(analysis.parts, has_data))
    fail("the report does not say what its samples touched; measure with `psrun --data`");
  if (options.view.sections.sharing && std::ranges::none_of(analysis.parts, can_show_sharing))
    fail("--sharing needs the data of samples of CPU time; measure with `psrun --data -c profile`");
  const auto is_split = [](const Part& part) { return part.split.has_value(); };
  if (!options.view.sections.by.empty() && std::ranges::none_of(analysis.parts, is_split)) {
    fail("a counting report has no code to split by; measure with `psrun -c profile`");
  }
  analysis.joins = join_parts(analysis.parts, options.view.sections.by, analysis.metrics);
  Side earlier;
  if (!baseline.empty()) {
    earlier = read_side(earlier_inputs, options, true, analysis);
    analysis.baseline = std::move(earlier.parts);
    analysis.comparison = compare(earlier.runs, own.runs, analysis.budget.exit_status);
    for (const Part& part : analysis.baseline) {
      for (const std::string& note : mapping_notes(part.report()))
        add_once(analysis.comparison->notes, "In the baseline: " + note);
    }
  }
  if (options.budget) {
    analysis.findings =
        check_budget(analysis.budget, earlier.runs, own.runs, analysis.metrics.events());
  }
}

}  // namespace pskit::psprocess
