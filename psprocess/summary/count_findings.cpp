#include <algorithm>

#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/summary/findings.hpp"

namespace pskit::psprocess {

std::vector<Sentence> count_findings(const Part& part, const Wording& wording) {
  constexpr size_t kMostEvents = 3;
  const Report& report = part.report();
  const MetricLibrary& metrics = wording.analysis.metrics;
  std::vector<Sentence> sentences;
  std::vector<std::string> counts;
  for (const auto& [event, count, engine] : report.counts()->events) {
    if (counts.size() == kMostEvents || event.nanoseconds_per_unit() > 0) continue;
    counts.push_back(fmt::format("{}{} {}", count.is_estimate() ? "about " : "",
                                 event.unit == Unit::kCount ? with_commas(count.value)
                                                            : amount_of(event, count.value) + " of",
                                 plain_name_of(event, metrics.events())));
  }
  if (!counts.empty()) {
    sentences.push_back(
        {Sentence::Kind::kFinding,
         fmt::format("{} {}.", report.method.is_simulated() ? "The simulation gave" : "It had",
                     listed(counts))});
  }
  for (const MetricValue& entry : metrics.evaluate(report)) {
    if (entry.metric->name != "ipc" || !entry.value) continue;
    sentences.push_back(
        {Sentence::Kind::kFinding, fmt::format("It ran {}{:.2f} instructions a cycle.",
                                               entry.is_estimate ? "about " : "", *entry.value)});
    break;
  }
  const std::vector<RegionSum> regions = sum_regions(report, metrics);
  const auto time_of = [](const RegionSum& sum) {
    return sum.region.exclusive_nanoseconds.value_or(0);
  };
  const auto longest = std::ranges::max_element(regions, {}, time_of);
  if (longest != regions.end() && time_of(*longest) > 0) {
    sentences.push_back({Sentence::Kind::kFinding,
                         fmt::format("The region with the most time of its own is {}: {} in {}.",
                                     region_path(longest->region.path),
                                     duration_text(static_cast<double>(time_of(*longest))),
                                     counted(longest->region.calls, "call"))});
  }
  if (const std::vector<CalledFunction> calls = call_counts(report.calls); !calls.empty()) {
    sentences.push_back({Sentence::Kind::kDetail,
                         fmt::format("The most called function is {}, with {}.",
                                     wording.function({calls[0].module, {}, calls[0].function}),
                                     counted(calls[0].calls, "call"))});
  }
  return sentences;
}

}  // namespace pskit::psprocess
