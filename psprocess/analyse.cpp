#include "psprocess/analyse.hpp"

#include "common/lists.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/inputs/reading.hpp"

namespace pskit::psprocess {
namespace {

struct Side {
  std::vector<Part> parts;
  std::vector<Run> runs;
};

// Only splits, comparisons and budgets need each report named by itself.
Side read_side(const std::vector<InputFile>& files, const Options& options, std::optional<Unit> by,
               const Analysis& analysis) {
  const bool needs_runs = options.budget || !options.baseline.empty();
  Merger merger;
  RunCollector runs;
  std::map<std::string, SpreadBuilder> spreads;
  read_inputs(files, options.keeps_going, [&](Report report) {
    if (needs_runs || by) {
      Report named = report;
      analysis.symbolizer.name_samples(named);
      if (needs_runs) runs.add(named);
      if (by) spreads.try_emplace(likeness(report), *by).first->second.add(std::move(named));
    }
    merger.add(std::move(report));
  });

  Side side{{}, runs.finish(analysis.metrics)};
  for (Merged& sum : merger.finish()) {
    Part& part = side.parts.emplace_back(Part{std::move(sum)});
    part.modules = analysis.symbolizer.name_samples(part.merged.report);
    if (by) part.spread = spreads.at(likeness(part.report())).finish(analysis.metrics);
  }
  return side;
}

}  // namespace

void analyse(const std::vector<InputFile>& files, const std::vector<InputFile>& baseline,
             const Options& options, Analysis& analysis) {
  const std::vector<Limit> limits =
      options.budget ? read_budget(*options.budget) : std::vector<Limit>();
  Side own = read_side(files, options, options.by, analysis);
  analysis.parts = std::move(own.parts);
  if (!baseline.empty()) {
    Side earlier = read_side(baseline, options, std::nullopt, analysis);
    analysis.baseline = std::move(earlier.parts);
    analysis.comparison = compare(earlier.runs, own.runs);
    for (const Part& part : analysis.baseline) {
      for (const std::string& note : mapping_notes(part.report()))
        add_once(analysis.comparison->notes, "In the baseline: " + note);
    }
  }
  if (options.budget) {
    analysis.findings =
        check_budget(limits, own.runs, analysis.comparison ? &*analysis.comparison : nullptr,
                     analysis.metrics.events());
  }
}

}  // namespace pskit::psprocess
