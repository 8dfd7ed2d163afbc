#include "psprocess/views/region_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/aggregate.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/row_labels.hpp"

namespace pskit::psprocess {
namespace {

constexpr std::string_view kDetailRow = "{:<56} {:>17} {:>17}{}\n";

std::string seconds_text(std::optional<uint64_t> nanoseconds) {
  return nanoseconds ? fmt::format("{:.6f}", static_cast<double>(*nanoseconds) / 1e9) : "-";
}

std::string tree_text(const std::vector<RegionSum>& tree) {
  constexpr std::string_view kRow = "{:>13} {:>8} {:>13} {:>13}  {}\n";
  std::string text = heading("Regions") +
                     fmt::format(kRow, "Calls", "Threads", "Inclusive s", "Exclusive s", "Region");
  for (const RegionSum& sum : tree) {
    const Region& region = sum.region;
    text +=
        fmt::format(kRow, with_commas(region.calls), sum.threads, seconds_text(region.nanoseconds),
                    seconds_text(region.exclusive_nanoseconds),
                    std::string(2 * (region.path.size() - 1), ' ') + printable(region.path.back()));
  }
  if (std::ranges::any_of(tree, [](const RegionSum& sum) { return sum.threads > 1; })) {
    text += "Counts and times are summed over the threads, so a rate is that of one thread.\n";
  }
  return text;
}

std::string metric_text(const MetricValue& metric) {
  return metric.value ? fmt::format("{:.3f}", *metric.value) : "unavailable";
}

std::string detail_text(const Report& report, const RegionSum& sum) {
  const Region& region = sum.region;
  std::string text = heading("Region " + printable(region_path(region.path))) +
                     fmt::format(kDetailRow, "", "Inclusive", "Exclusive", "");
  for (const EventCount& entry : report.counts()->events) {
    const auto own = std::ranges::find(region.counts, entry.event.name, &RegionCount::event);
    const std::string name = printable(entry.event.name);
    text +=
        own == region.counts.end()
            ? fmt::format(kDetailRow, name, "unavailable", "unavailable", "")
            : fmt::format(kDetailRow, name, with_commas(own->inclusive.value),
                          with_commas(own->exclusive), remark_on(own->inclusive, report.method));
  }
  for (size_t i = 0; i < sum.metrics.size(); ++i) {
    const MetricValue& entry = sum.metrics[i];
    const MetricValue& exclusive = sum.exclusive_metrics[i];
    const std::string remark = entry.is_withheld       ? entry.obstacle
                               : exclusive.is_withheld ? exclusive.obstacle
                               : entry.is_estimate     ? "estimate"
                                                       : "";
    text += fmt::format(kDetailRow, printable(label_of(*entry.metric)), metric_text(entry),
                        metric_text(exclusive), remark.empty() ? "" : "  (" + remark + ")");
  }
  return text;
}

}  // namespace

std::vector<std::string> region_tree_text(const Report& report, const MetricLibrary& metrics) {
  const std::vector<RegionSum> tree = sum_regions(report, metrics);
  if (tree.empty()) return {};
  std::vector<std::string> sections = {tree_text(tree)};
  if (report.counts() == nullptr) return sections;
  for (const RegionSum& sum : tree) sections.push_back(detail_text(report, sum));
  return sections;
}

std::vector<std::string> region_samples_text(const Profile& profile, const Style& style) {
  const uint64_t total = profile.total_samples(0);
  const size_t digits = digits_for(total);
  std::vector<std::string> sections = {
      heading("Region Summary") +
      fmt::format("{:>{}}   Self %   Incl %  Region\n", "Samples", digits)};
  const Table functions = aggregate(profile, {Key::kRegion, Key::kFunction});
  const Table lines = aggregate(profile, {Key::kRegion, Key::kLine});
  const std::vector<RegionSamples> regions = samples_by_region(functions.rows);
  const std::vector<RegionSamples> by_line = samples_by_region(lines.rows);
  for (size_t i = 0; i < regions.size(); ++i) {
    const RegionSamples& region = regions[i];
    const std::string name = region_label(region.path);
    sections.front() +=
        fmt::format("{:>{}} {:>7.2f}% {:>7.2f}%  {}\n", region.self, digits,
                    percent(region.self, total), percent(region.inclusive, total), name);
    if (region.self == 0) continue;
    sections.push_back(profile_table(region.rows, Key::kFunction, " of " + name, style));
    sections.push_back(profile_table(by_line[i].rows, Key::kLine, " of " + name, style));
  }
  return sections;
}

}  // namespace pskit::psprocess
