#include "psprocess/views/region_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/row_labels.hpp"

namespace pskit::psprocess {
namespace {

constexpr std::string_view kDetailRow = "{:<56} {:>17} {:>17}{}\n";

std::string region_time_text(std::optional<uint64_t> nanoseconds) {
  return nanoseconds ? fmt::format("{:.6f}", static_cast<double>(*nanoseconds) / 1e9) : "-";
}

std::string tree_text(const std::vector<RegionSum>& tree) {
  constexpr std::string_view kRow = "{:>13} {:>8} {:>13} {:>13}  {}\n";
  std::string text = heading("Regions") +
                     fmt::format(kRow, "Calls", "Threads", "Inclusive s", "Exclusive s", "Region");
  for (const RegionSum& sum : tree) {
    const Region& region = sum.region;
    text += fmt::format(
        kRow, with_commas(region.calls), sum.threads, region_time_text(region.nanoseconds),
        region_time_text(region.exclusive_nanoseconds),
        std::string(2 * (region.path.size() - 1), ' ') + printable(region.path.back()));
  }
  if (std::ranges::any_of(tree, [](const RegionSum& sum) { return sum.threads > 1; })) {
    text += "Counts and times are summed over the threads, so a rate is that of one thread.\n";
  }
  return text +
         "A region covers only the threads that opened it, not those that they set to work.\n";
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
  const Origin origin = profile.columns.front().origin;
  const RegionSplit functions(profile, Key::kFunction);
  const RegionSplit lines(profile, Key::kLine);
  const bool has_others = functions.of_process.has_value();
  std::vector<std::string> sections = {
      heading("Region Summary") +
      fmt::format("{:>{}}   Self %   Incl %  Region\n", samples_title(origin), digits)};
  if (has_others) {
    sections.push_back(
        heading("Whole Process During Each Region") +
        fmt::format("{0:>{2}} {1:>{2}}   Incl %  Region\n", "Own", "Process", digits));
  }
  for (size_t i = 0; i < functions.regions.size(); ++i) {
    const RegionSamples& region = functions.regions[i];
    const std::string name = region_label(region.path);
    const auto add_tables = [&](std::vector<Row> RegionSamples::*rows, const std::string& title) {
      if ((region.*rows).empty()) return;
      sections.push_back(profile_table(region.*rows, Key::kFunction, origin, title, style));
      sections.push_back(profile_table(lines.regions[i].*rows, Key::kLine, origin, title, style));
    };
    sections[0] += fmt::format("{:>{}} {:>7.2f}% {:>7.2f}%  {}\n", region.self, digits,
                               percent(region.self, total), percent(region.inclusive, total), name);
    add_tables(&RegionSamples::rows, " of " + name);
    if (!has_others || region.path.empty()) continue;
    sections[1] += fmt::format("{0:>{4}} {1:>{4}} {2:>7.2f}%  {3}\n", region.inclusive,
                               region.process_inclusive, percent(region.process_inclusive, total),
                               name, digits);
    if (region.process_inclusive > region.inclusive)
      add_tables(&RegionSamples::process_rows, " of the whole process during " + name);
  }
  return sections;
}

}  // namespace pskit::psprocess
