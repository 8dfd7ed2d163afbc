#include "psprocess/analysis/phases.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

// A slice is a point: the square roots of its samples in each of the hottest functions, since the
// noise of those does not grow with the count. The phases are the division that leaves the points
// nearest to their phases' means, where each phase has a price. Dynamic programming finds it.

namespace pskit::psprocess {
namespace {

constexpr size_t kTellingFunctions = 12;
constexpr size_t kMainFunctions = 5;
constexpr size_t kMostPhases = 20;
// A phase must explain this much of the run, however little noise there is.
constexpr double kLeastShareOfRun = 0.015;
constexpr double kLeastSamples = 5;

using Point = std::array<double, kTellingFunctions + 1>;  // the last is all the others
using FunctionSamples = std::map<Place, uint64_t>;

double dot(const Point& a, const Point& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Point difference(Point a, const Point& b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return a;
}

std::vector<std::pair<Place, uint64_t>> hottest_of(const FunctionSamples& functions, size_t most) {
  std::vector<std::pair<Place, uint64_t>> list(functions.begin(), functions.end());
  std::ranges::stable_sort(list, std::greater(), [](const auto& entry) { return entry.second; });
  list.resize(std::min(list.size(), most));
  return list;
}

FunctionSamples sum_over(std::span<const FunctionSamples> slices) {
  FunctionSamples sum;
  for (const FunctionSamples& slice : slices) {
    for (const auto& [place, samples] : slice) sum[place] += samples;
  }
  return sum;
}

// Stretches run from one index up to, but without, another.
class Points {
 public:
  explicit Points(std::span<const FunctionSamples> slices) {
    std::map<Place, size_t> axes;
    for (const auto& [place, samples] : hottest_of(sum_over(slices), kTellingFunctions))
      axes.emplace(place, axes.size());
    for (const FunctionSamples& slice : slices) {
      Point point{};
      for (const auto& [place, samples] : slice) {
        const auto axis = axes.find(place);
        point[axis != axes.end() ? axis->second : kTellingFunctions] +=
            static_cast<double>(samples);
      }
      for (double& value : point) value = std::sqrt(value);
      squares_.push_back(squares_.back() + dot(point, point));
      std::ranges::transform(point, sums_.back(), point.begin(), std::plus());
      sums_.push_back(point);
    }
  }

  size_t size() const { return sums_.size() - 1; }
  Point sum(size_t from, size_t to) const { return difference(sums_[to], sums_[from]); }
  double samples(size_t from, size_t to) const { return squares_[to] - squares_[from]; }
  double scatter(size_t from, size_t to) const {
    const Point all = sum(from, to);
    return samples(from, to) - dot(all, all) / static_cast<double>(to - from);
  }

  // The variance of a point, from how much neighbours differ.
  double noise() const {
    std::vector<double> steps;
    for (size_t i = 0; i + 2 <= size(); ++i) {
      if (samples(i, i + 2) > 0) steps.push_back(scatter(i, i + 2));
    }
    std::ranges::sort(steps);
    return steps.empty() ? 0 : steps[steps.size() / 2];
  }

 private:
  std::vector<Point> sums_{Point{}};
  std::vector<double> squares_{0};
};

// From 0 to the number of points.
std::vector<size_t> cheapest_bounds(const Points& points, double price) {
  std::vector<double> costs(points.size() + 1, INFINITY);
  std::vector<size_t> starts(points.size() + 1);
  costs[0] = 0;
  for (size_t to = 1; to <= points.size(); ++to) {
    for (size_t from = 0; from < to; ++from) {
      const double cost = costs[from] + points.scatter(from, to) + price;
      if (cost >= costs[to]) continue;
      costs[to] = cost;
      starts[to] = from;
    }
  }
  std::vector<size_t> bounds = {points.size()};
  while (bounds.front() != 0) bounds.insert(bounds.begin(), starts[bounds.front()]);
  return bounds;
}

// On a busy machine the same work gets more or less of a CPU from one moment to the next.
bool is_same_work(const Points& points, size_t from, size_t middle, size_t to,
                  double cpus_per_sample) {
  constexpr double kLeastLikeness = 0.95;
  const Point first = points.sum(from, middle);
  const Point second = points.sum(middle, to);
  if (dot(first, second) <= kLeastLikeness * std::sqrt(dot(first, first) * dot(second, second)))
    return false;
  const auto [low, high] =
      std::minmax({points.samples(from, middle) / static_cast<double>(middle - from),
                   points.samples(middle, to) / static_cast<double>(to - middle)});
  const bool has_more_threads = (high - low) * cpus_per_sample >= 0.75 && high >= 1.5 * low;
  return !has_more_threads && high < 5 * low;
}

std::vector<size_t> bounds_of_phases(const Points& points, double cpus_per_sample) {
  const auto count = static_cast<double>(points.size());
  double price = std::max({kLeastShareOfRun * points.samples(0, points.size()),
                           3 * points.noise() * std::log(count), kLeastSamples});
  std::vector<size_t> bounds = cheapest_bounds(points, price);
  while (bounds.size() > kMostPhases + 1) bounds = cheapest_bounds(points, price *= 1.5);
  for (size_t i = 1; i + 1 < bounds.size();) {
    if (is_same_work(points, bounds[i - 1], bounds[i], bounds[i + 1], cpus_per_sample)) {
      bounds.erase(bounds.begin() + static_cast<ptrdiff_t>(i));
    } else {
      ++i;
    }
  }
  return bounds;
}

}  // namespace

std::vector<Phase> find_phases(const Table& table, const Timeline& timeline,
                               double nanoseconds_per_sample) {
  std::vector<FunctionSamples> slices(timeline.slices());
  for (const Row& row : table.rows) {
    if (row.labels->state <= ThreadState::kRunning)
      slices[timeline.slice_at(row.labels->time.from) - 1][row] += row.samples[0];
  }
  // The last slice is short, and would pass for a phase of its own.
  const Points points({slices.data(), std::max<size_t>(slices.size() - 1, 1)});
  std::vector<size_t> bounds =
      bounds_of_phases(points, nanoseconds_per_sample / static_cast<double>(timeline.slice_ns));
  bounds.back() = slices.size();

  std::vector<Phase> phases;
  for (size_t i = 0; i + 1 < bounds.size(); ++i) {
    const FunctionSamples functions =
        sum_over(std::span(slices).subspan(bounds[i], bounds[i + 1] - bounds[i]));
    Phase phase{timeline.span_of(SliceRange{static_cast<SliceNumber>(bounds[i] + 1),
                                            static_cast<SliceNumber>(bounds[i + 1])})};
    for (const auto& [place, samples] : functions) phase.samples += samples;
    if (nanoseconds_per_sample > 0 && phase.span.length() > 0) {
      phase.cpus_busy = static_cast<double>(phase.samples) * nanoseconds_per_sample /
                        static_cast<double>(phase.span.length());
    }
    phase.functions = hottest_of(functions, kMainFunctions);
    phases.push_back(std::move(phase));
  }
  return phases;
}

}  // namespace pskit::psprocess
