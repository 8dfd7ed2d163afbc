#include "psprocess/views/region_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/views/profile_text.hpp"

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
  for (const auto& [region, threads] : tree) {
    text +=
        fmt::format(kRow, with_commas(region.calls), threads, seconds_text(region.nanoseconds),
                    seconds_text(region.exclusive_nanoseconds),
                    std::string(2 * (region.path.size() - 1), ' ') + printable(region.path.back()));
  }
  if (std::ranges::any_of(tree, [](const RegionSum& sum) { return sum.threads > 1; })) {
    text += "Counts and times are summed over the threads, so a rate is that of one thread.\n";
  }
  return text;
}

std::string value_text(const std::vector<MetricValue>& values, const std::string& name) {
  const auto found =
      std::ranges::find(values, name, [](const MetricValue& value) { return value.metric.name; });
  return found != values.end() && found->value ? fmt::format("{:.3f}", *found->value)
                                               : "unavailable";
}

std::string detail_text(const Report& report, const Region& region, const MetricLibrary& library) {
  std::string text = heading("Region " + printable(region_path(region.path))) +
                     fmt::format(kDetailRow, "", "Inclusive", "Exclusive", "");
  for (const EventCount& entry : std::get<Counts>(report.data).events) {
    const auto own = std::ranges::find(region.counts, entry.event.name, &RegionCount::event);
    const std::string name = printable(entry.event.name);
    text +=
        own == region.counts.end()
            ? fmt::format(kDetailRow, name, "unavailable", "unavailable", "")
            : fmt::format(kDetailRow, name, with_commas(own->inclusive.value),
                          with_commas(own->exclusive), remark_on(own->inclusive, report.method));
  }
  const auto inclusive = library.evaluate(report_of_region(report, region, false));
  const auto exclusive = library.evaluate(report_of_region(report, region, true));
  for (const MetricValue& entry : inclusive) {
    const std::string& name = entry.metric.name;
    text += fmt::format(kDetailRow, printable(label_of(entry.metric)), value_text(inclusive, name),
                        value_text(exclusive, name), entry.is_estimate ? "  (estimate)" : "");
  }
  return text;
}

std::string name_of(const RegionSamples& region) {
  return region.path.empty() ? "(outside all regions)" : printable(region.path);
}

}  // namespace

std::vector<std::string> region_tree_text(const Report& report, const MetricLibrary& metrics) {
  const std::vector<RegionSum> tree = sum_regions(report.regions);
  if (tree.empty()) return {};
  std::vector<std::string> sections = {tree_text(tree)};
  if (!std::holds_alternative<Counts>(report.data)) return sections;
  for (const RegionSum& sum : tree) sections.push_back(detail_text(report, sum.region, metrics));
  return sections;
}

std::vector<std::string> region_samples_text(const Profile& profile, const Style& style) {
  const uint64_t total = profile.total_samples();
  const size_t digits = digits_for(total);
  std::vector<std::string> sections = {
      heading("Region Summary") +
      fmt::format("{:>{}}   Self %   Incl %  Region\n", "Samples", digits)};
  for (const RegionSamples& region : samples_by_region(profile)) {
    sections.front() +=
        fmt::format("{:>{}} {:>7.2f}% {:>7.2f}%  {}\n", region.self, digits,
                    percent(region.self, total), percent(region.inclusive, total), name_of(region));
    if (region.self == 0) continue;
    for (const Level level : {Level::kFunction, Level::kLine}) {
      sections.push_back(profile_table(region.lines, level, " of " + name_of(region), style));
    }
  }
  return sections;
}

}  // namespace pskit::psprocess
