#include "psprocess/analyse.hpp"

#include <algorithm>
#include <future>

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

struct SideRuns {
  std::vector<Run> judged;    // by the budget
  std::vector<Run> compared;  // with their functions as they are shown
};

struct Side {
  std::vector<Part> parts;
  SideRuns runs;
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

  void add_raw(const Report& report) { add_rank_load(report, rank_loads_); }

  // Before the lens has credited its samples.
  void add_waits(const Report& named, const Lens& lens) {
    if (waits_)
      waits_->add(lens.at_own_code(*named.profile(), {.names_inlined_function = true}),
                  task_of(named));
  }

  void add(Report shown) {
    if (rows_) rows_->add(shown);
    if (times_) times_->add(shown);
    if (keeps_reports_) reports_.push_back(shown);
    if (spread_) spread_->add(std::move(shown));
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
    part.rank_loads = std::move(rank_loads_);
  }

 private:
  std::optional<Aggregator> rows_;
  std::optional<SpreadBuilder> spread_;
  std::optional<TimedSumBuilder> times_;
  std::optional<WaitingBuilder> waits_;
  RankLoads rank_loads_;
  bool keeps_reports_;
  std::vector<Report> reports_;
};

Part part_of(Merged sum, const Lens& lens, bool is_summarized) {
  lens.name_and_filter(sum.report);
  Part part{std::move(sum)};
  std::optional<Profile> uncredited;
  if (part.profile() != nullptr && is_summarized)
    uncredited = lens.copy_for_own_code(*part.profile());
  lens.credit_samples(part.merged.report);
  lens.fold(part.merged.report);
  if (part.profile() == nullptr) return part;
  const Profile& profile = *part.profile();
  // The lines take about as long as all the rest.
  std::future<void> rest = std::async([&] {
    for (const Key key : {Key::kModule, Key::kFile, Key::kFunction})
      part.by_code.push_back(aggregate(profile, {key}));
    if (uncredited) part.own_code = lens.own_code_table(std::move(*uncredited));
  });
  Table lines = aggregate(profile, {Key::kLine});
  if (profile.records_data)
    part.data = {aggregate(profile, {Key::kData}), aggregate(profile, {Key::kData, Key::kLine})};
  rest.get();
  part.by_code.push_back(std::move(lines));
  return part;
}

class SideRunsCollector {
 public:
  SideRunsCollector(const Options& options, const Budget& budget, const Lens& lens) : lens_(lens) {
    if (options.budget) judged_.emplace(std::ranges::any_of(budget.limits, &Limit::has_callees));
    if (!options.baseline.empty()) compared_.emplace(false);
  }

  bool is_needed() const { return judged_ || compared_; }

  // It takes a named report through the rest of the lens.
  void add(Report& report) {
    lens_.credit_samples(report);
    if (judged_) judged_->add(report);
    lens_.fold(report);
    if (compared_) compared_->add(report);
  }

  SideRuns finish(const MetricLibrary& metrics) {
    return {judged_ ? judged_->finish(metrics) : std::vector<Run>(),
            compared_ ? compared_->finish(metrics) : std::vector<Run>()};
  }

 private:
  const Lens& lens_;
  std::optional<RunCollector> judged_;
  std::optional<RunCollector> compared_;
};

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
SideRuns regrouped_runs(Inputs& inputs, const Options& options, const Launches::Grouping& grouping,
                        const Analysis& analysis) {
  if (const auto pipe = inputs.drained_pipe())
    fail("telling these launches apart takes two readings, but {} is a pipe; save it to a file",
         *pipe);
  const Lens lens(options.lens, analysis.symbolizer);
  SideRunsCollector runs(options, analysis.budget, lens);
  const auto add = [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    lens.name_and_filter(report);
    report.execution.run = grouping.run_of(report.execution);
    runs.add(report);
  };
  read_each_event(inputs, options, add);
  return runs.finish(analysis.metrics);
}

// Naming the sum is quickest, so each report is named by itself only where that is needed.
Side read_side(Inputs& inputs, const Options& options, bool is_baseline, const Analysis& analysis) {
  const Keys by = is_baseline ? Keys() : options.view.sections.by;
  const Lens lens(options.lens, analysis.symbolizer);
  Merger merger;
  SideRunsCollector runs(options, analysis.budget, lens);
  Launches launches;
  std::map<std::string, TaskDetails> details;
  read_each_event(inputs, options, [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    TaskDetails& own =
        details.try_emplace(likeness(report), report, by, options, is_baseline).first->second;
    if (!options.lens.focus.is_given()) own.add_raw(report);
    if (own.needs(report) || runs.is_needed()) {
      Report named = report;
      lens.name_and_filter(named);
      if (runs.is_needed()) launches.add(named.execution);
      own.add_waits(named, lens);
      runs.add(named);
      own.add(std::move(named));
    }
    merger.add(std::move(report));
  });

  const Launches::Grouping grouping = launches.group();
  Side side{{},
            grouping.is_regrouped ? regrouped_runs(inputs, options, grouping, analysis)
                                  : runs.finish(analysis.metrics)};
  for (Merged& sum : merger.finish()) {
    const bool is_summarized = !is_baseline && options.format->is_summarized;
    Part& part = side.parts.emplace_back(part_of(std::move(sum), lens, is_summarized));
    details.at(likeness(part.report())).move_into(part, by, analysis.metrics);
    if (!part.split && !by.empty() && part.profile() != nullptr)
      part.split = aggregate(*part.profile(), by);
  }
  std::ranges::stable_sort(side.parts, {}, &Part::is_companion);
  return side;
}

void require_what_is_asked_for(const std::vector<Part>& parts, const Options& options) {
  const Sections& sections = options.view.sections;
  const auto none = [&](const auto& test) { return std::ranges::none_of(parts, test); };
  const auto has_states = [](const Part& part) {
    return part.profile() != nullptr && part.profile()->records_states;
  };
  if (std::ranges::any_of(sections.by, is_of_waiting) && none(has_states))
    fail("the report does not say when its threads waited; measure with `psrun -c wallclock`");
  if (has_key(sections.by, Key::kData) &&
      none([](const Part& part) { return part.data.has_value(); }))
    fail("the report does not say what its samples touched; measure with `psrun --data`");
  if (sections.sharing && none(can_show_sharing))
    fail("--sharing needs the data of samples of CPU time; measure with `psrun --data -c profile`");
  if (!sections.by.empty() && none([](const Part& part) { return part.split.has_value(); }))
    fail("a counting report has no code to split by; measure with `psrun -c profile`");
  if (options.lens.credits_own_code && none(&Part::profile))
    fail("a counting report has no code to credit; measure with `psrun -g`");
  const auto has_code = [](const Part& part) {
    return part.report().has_calls() || (part.profile() != nullptr && part.samples() > 0);
  };
  if (!options.lens.focus.is_given() || !none(has_code)) return;
  if (none(&Part::profile) &&
      none([](const Part& part) { return part.report().calls.naming.has_value(); }))
    fail("a counting report has no functions to filter by; measure with `psrun -g`");
  fail("--focus and --ignore have left no sample; {}",
       none(&Part::has_stacks)
           ? "with no call stacks only the sampled function can match, so measure with `psrun -g`"
           : "check the names, and add --inline for a function that was inlined");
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
  require_what_is_asked_for(analysis.parts, options);
  analysis.joins = join_parts(analysis.parts, options.view.sections.by, analysis.metrics);
  Side earlier;
  if (!baseline.empty()) {
    earlier = read_side(earlier_inputs, options, true, analysis);
    analysis.baseline = std::move(earlier.parts);
    analysis.comparison =
        compare(earlier.runs.compared, own.runs.compared, analysis.budget.exit_status);
    for (const Part& part : analysis.baseline) {
      for (const std::string& note : mapping_notes(part.report()))
        add_once(analysis.comparison->notes, "In the baseline: " + note);
    }
  }
  if (options.budget) {
    analysis.findings = check_budget(analysis.budget, earlier.runs.judged, own.runs.judged,
                                     analysis.metrics.events());
  }
}

}  // namespace pskit::psprocess
