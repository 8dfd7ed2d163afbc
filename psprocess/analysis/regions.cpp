#include "psprocess/analysis/regions.hpp"

#include <algorithm>
#include <map>

#include "psprocess/analysis/line_sums.hpp"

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

}  // namespace

std::vector<RegionSum> sum_regions(const std::vector<ThreadRegions>& threads) {
  std::map<std::vector<std::string>, RegionSum> sums;
  for (const ThreadRegions& thread : threads) {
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
  for (auto& [path, sum] : sums) tree.push_back(std::move(sum));
  return tree;
}

Report report_of_region(const Report& whole, const Region& region, bool is_exclusive) {
  Report report;
  report.method = whole.method;
  report.execution.machine = whole.execution.machine;
  if (const auto time = is_exclusive ? region.exclusive_nanoseconds : region.nanoseconds) {
    report.execution.wall_seconds = static_cast<double>(*time) / 1e9;
  }
  auto& counts = std::get<Counts>(report.data);
  if (const auto* all = std::get_if<Counts>(&whole.data)) counts.metrics = all->metrics;
  for (const auto& [name, inclusive, exclusive] : region.counts) {
    EventCount& entry = counts.events.emplace_back();
    entry.event.name = name;
    entry.count = {is_exclusive ? exclusive : inclusive.value, inclusive.measured_fraction};
    if (name == "task-clock") {
      report.execution.cpu_seconds = {static_cast<double>(entry.count.value) / 1e9, 0};
    }
  }
  return report;
}

std::vector<RegionSamples> samples_by_region(const Profile& profile) {
  const SourceMap& map = profile.source.value();
  std::map<SourceLine, uint64_t> outside;
  for (SourceLine line : map.lines) {
    const uint64_t samples = std::exchange(line.samples, 0);
    outside[line] += samples;
  }
  std::map<std::vector<std::string>, std::pair<RegionSamples, LineSums>> regions;
  const auto book = [&](const std::string& path, SourceLine line, uint64_t samples) {
    std::vector<std::string> key;
    for (const std::string& ancestor : with_ancestors(path)) {
      key.push_back(ancestor);
      regions[key].first.path = ancestor;
      regions[key].first.inclusive += samples;
    }
    regions[key].first.self += line.samples = samples;
    regions[key].second.add(std::move(line));
  };
  for (const Stack& stack : map.stacks.stacks) {
    if (stack.region.empty()) continue;
    const SourceLine& leaf = map.stacks.frames[stack.frames.back()];
    book(stack.region, leaf, stack.samples);
    outside[leaf] -= std::min(outside[leaf], stack.samples);
  }
  for (const auto& [line, samples] : outside) {
    if (samples > 0) book("", line, samples);
  }

  std::vector<RegionSamples> all;
  all.reserve(regions.size());
  for (auto& [key, region] : regions)
    all.emplace_back(std::move(region.first)).lines = region.second.lines();
  return all;
}

}  // namespace pskit::psprocess
