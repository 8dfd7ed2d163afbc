#include "psprocess/analyse.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "libpsreport/model/companions.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/launches.hpp"
#include "psprocess/analysis/sharing.hpp"
#include "psprocess/inputs/reading.hpp"

namespace pskit::psprocess {
namespace {

struct Side {
  std::vector<Part> parts;
  std::vector<Run> runs;
};

// What --by needs of each report of one part, since their sum has no ranks, processes or threads.
struct TaskSplit {
  TaskSplit(const Keys& keys, const Report& first) : rows(keys, first.events().size()) {
    if (keys.size() == 1 && is_task(keys.front())) spread.emplace(keys.front());
  }

  Aggregator rows;
  std::optional<SpreadBuilder> spread;
};

bool is_split_one_by_one(const Report& report, const Keys& by) {
  if (report.profile() != nullptr) return std::ranges::any_of(by, is_task);
  return !by.empty() && std::ranges::none_of(by, is_code) && !has_key(by, Key::kData);
}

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
void read_each_event(const std::vector<InputFile>& files, const Options& options,
                     const std::function<void(Report)>& consume, bool is_quiet = false) {
  const auto take_apart = [&](Report report) {
    std::vector<Report> companions = take_companions(report);
    consume(std::move(report));
    for (Report& companion : companions) {
      if (options.format->shows_comparisons) consume(std::move(companion));
    }
  };
  read_inputs(files, options.keeps_going, take_apart, is_quiet);
}

// Which ranks ran together is known only after the last, and keeping each apart until then would
// take memory for each.
std::vector<Run> regrouped_runs(const std::vector<InputFile>& files, const Options& options,
                                const Launches::Grouping& grouping, const Analysis& analysis) {
  for (const InputFile& file : files) {
    if (!is_pipe(file)) continue;
    fail("telling these launches apart takes two readings, but {} is a pipe; save it to a file",
         file.path);
  }
  RunCollector runs = new_run_collector(analysis);
  const auto add = [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    analysis.symbolizer.name_samples(report);
    report.execution.run = grouping.run_of(report.execution);
    runs.add(std::move(report));
  };
  read_each_event(files, options, add, /*is_quiet=*/true);
  return runs.finish(analysis.metrics);
}

// Only splits, comparisons and budgets need each report named by itself.
Side read_side(const std::vector<InputFile>& files, const Options& options, const Keys& by,
               const Analysis& analysis) {
  const bool needs_runs = options.budget || !options.baseline.empty();
  Merger merger;
  RunCollector runs = new_run_collector(analysis);
  Launches launches;
  std::map<std::string, TaskSplit> splits;
  read_each_event(files, options, [&](Report report) {
    analysis.symbolizer.name_fileless_code(report);
    const bool is_split = is_split_one_by_one(report, by);
    if (needs_runs || is_split) {
      Report named = report;
      analysis.symbolizer.name_samples(named);
      if (needs_runs) {
        launches.add(named.execution);
        runs.add(named);
      }
      if (is_split) {
        TaskSplit& split = splits.try_emplace(likeness(report), by, report).first->second;
        split.rows.add(named);
        if (split.spread) split.spread->add(std::move(named));
      }
    }
    merger.add(std::move(report));
  });

  const Launches::Grouping grouping = launches.group();
  Side side{{},
            grouping.is_regrouped ? regrouped_runs(files, options, grouping, analysis)
                                  : runs.finish(analysis.metrics)};
  for (Merged& sum : merger.finish()) {
    Part& part = side.parts.emplace_back(part_of(std::move(sum), analysis));
    if (is_split_one_by_one(part.report(), by)) {
      TaskSplit& split = splits.at(likeness(part.report()));
      part.split = std::move(split.rows).finish(event_columns(part.report(), by));
      if (!split.spread) continue;
      part.spread = split.spread->finish(analysis.metrics);
      part.merged.report.caveats.add(part.spread->caveats);
    } else if (!by.empty() && part.profile() != nullptr) {
      part.split = aggregate(*part.profile(), by);
    }
  }
  std::ranges::stable_sort(side.parts, {}, &Part::is_companion);
  return side;
}

}  // namespace

void analyse(const std::vector<InputFile>& files, const std::vector<InputFile>& baseline,
             const Options& options, Analysis& analysis) {
  if (options.budget) analysis.budget = read_budget(*options.budget);
  Side own = read_side(files, options, options.view.sections.by, analysis);
  analysis.parts = std::move(own.parts);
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
    earlier = read_side(baseline, options, {}, analysis);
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
