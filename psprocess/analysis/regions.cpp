#include "psprocess/analysis/regions.hpp"

#include <algorithm>
#include <map>

#include "libpsreport/model/profile_algebra.hpp"
#include "psprocess/analysis/aggregate.hpp"

namespace pskit::psprocess {
namespace {

void add_time(std::optional<uint64_t>& sum, std::optional<uint64_t> more) {
  sum = sum && more ? std::optional(checked_sum(*sum, *more)) : std::nullopt;
}

void add_region(Region& sum, const Region& more) {
  sum.calls = checked_sum(sum.calls, more.calls);
  add_time(sum.nanoseconds, more.nanoseconds);
  add_time(sum.exclusive_nanoseconds, more.exclusive_nanoseconds);
  std::vector<RegionCount> shared;
  for (RegionCount own : sum.counts) {
    const auto other = std::ranges::find(more.counts, own.event, &RegionCount::event);
    if (other == more.counts.end()) continue;
    own.inclusive += other->inclusive;
    own.exclusive = checked_sum(own.exclusive, other->exclusive);
    shared.push_back(std::move(own));
  }
  sum.counts = std::move(shared);
}

// "a/b/c" gives a, a/b and a/b/c.
std::vector<std::string> with_ancestors(const std::string& path) {
  std::vector<std::string> paths;
  for (size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '/') paths.push_back(path.substr(0, i));
    if (path[i] == '\\') ++i;
  }
  paths.push_back(path);
  return paths;
}

std::string definition_of(const std::string& event, const Report& report) {
  if (const Profile* profile = report.profile()) {
    for (const Column& column : profile->columns) {
      if (column.event.name == event) return column.event.definition;
    }
    return "";
  }
  for (const EventCount& entry : report.counts()->events) {
    if (entry.event.name == event) return entry.event.definition;
  }
  return "";
}

std::vector<MetricValue> metrics_of(const Region& region, bool is_exclusive, const Report& report,
                                    const MetricLibrary& metrics) {
  MetricInputs inputs;
  std::optional<double> cpu_seconds;
  for (const auto& [event, inclusive, exclusive] : region.counts) {
    const auto value = static_cast<double>(is_exclusive ? exclusive : inclusive.value);
    inputs.add(event, value, inclusive.is_estimate(), definition_of(event, report));
    if (const auto units = metrics.units_per_cpu_second(event)) cpu_seconds = value / *units;
  }
  inputs.add_machine(report);
  const auto time = is_exclusive ? region.exclusive_nanoseconds : region.nanoseconds;
  inputs.add_times(report.method,
                   time ? std::optional(static_cast<double>(*time) / 1e9) : std::nullopt,
                   cpu_seconds);
  return metrics.evaluate(inputs, report.method.metrics);
}

}  // namespace

std::vector<RegionSum> sum_regions(const Report& report, const MetricLibrary& metrics) {
  std::map<std::vector<std::string>, RegionSum> sums;
  for (const ThreadRegions& thread : report.regions) {
    for (const Region& region : thread.regions) {
      RegionSum& sum = sums[region.path];
      if (sum.threads++ == 0) {
        sum.region = region;
      } else {
        add_region(sum.region, region);
      }
    }
  }
  std::vector<RegionSum> tree;
  tree.reserve(sums.size());
  for (auto& [path, sum] : sums) {
    sum.metrics = metrics_of(sum.region, false, report, metrics);
    sum.exclusive_metrics = metrics_of(sum.region, true, report, metrics);
    tree.push_back(std::move(sum));
  }
  return tree;
}

std::vector<RegionSamples> samples_by_region(std::span<const Row> rows,
                                             std::span<const Row> process_rows) {
  std::map<std::vector<std::string>, RegionSamples> regions;
  const auto add = [&](const Row& row, uint64_t RegionSamples::*inclusive) -> RegionSamples& {
    std::vector<std::string> key;
    for (const std::string& ancestor : with_ancestors(std::string(row.labels->region))) {
      key.push_back(ancestor);
      regions[key].path = ancestor;
      regions[key].*inclusive += row.samples[0];
    }
    return regions[key];
  };
  for (const Row& row : rows) {
    RegionSamples& region = add(row, &RegionSamples::inclusive);
    region.self += row.samples[0];
    region.rows.push_back(row);
  }
  for (const Row& row : process_rows)
    add(row, &RegionSamples::process_inclusive).process_rows.push_back(row);
  std::vector<RegionSamples> all;
  all.reserve(regions.size());
  for (auto& [key, region] : regions) all.push_back(std::move(region));
  return all;
}

RegionSplit::RegionSplit(const Profile& profile, Key code)
    : own(aggregate(profile, {Key::kRegion, code})) {
  if (std::ranges::any_of(profile.labels,
                          [](const Labels& labels) { return labels.during != 0; })) {
    Profile whole = profile;
    relabel(whole, [](Labels labels) {
      if (labels.region == 0) labels.region = labels.during;
      return labels;
    });
    of_process = aggregate(whole, {Key::kRegion, code});
  }
  regions = samples_by_region(own.rows, of_process ? of_process->rows : std::span<const Row>());
}

}  // namespace pskit::psprocess
