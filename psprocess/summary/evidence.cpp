#include "psprocess/summary/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

template <typename Sums>
auto largest_of(const Sums& sums) {
  return *std::ranges::max_element(sums, {}, [](const auto& entry) { return entry.second; });
}

class HotspotFinder {
 public:
  void add(const Row& row) {
    const bool is_own = row.labels->category == Category::kOwn || !row.labels->call.empty();
    Place place = row;
    // A stripped library's addresses say no more than its name does.
    if (!is_own && contains(row.function, "+0x")) place = {row.module, {}, kUnknownName};
    Sums& sums = functions_[{place.module, place.function}];
    sums.is_own = is_own;
    sums.all += row.samples[0];
    if (place.line > 0) sums.lines[place] += row.samples[0];
    if (row.labels->category == Category::kOwn || !is_own) return;
    sums.in_calls += row.samples[0];
    sums.calls[{place.line > 0 ? place : Place{}, row.labels->call}] += row.samples[0];
  }

  std::vector<Hotspot> hottest_first() const {
    std::vector<Hotspot> found;
    for (const auto& [name, sums] : functions_) {
      Hotspot& own = found.emplace_back(Hotspot{
          {name.first, {}, name.second}, sums.all, sums.all, sums.in_calls, {}, sums.is_own});
      if (!sums.lines.empty()) std::tie(own.place, own.line_samples) = largest_of(sums.lines);
      own.lines = sums.lines.size();
      uint64_t first = 0;
      for (const auto& [place, samples] : sums.lines) {
        if (place.file != own.place.file) continue;
        if (first == 0) first = place.line;
        own.reach = place.line - first;
      }
      for (const auto& [call, samples] : sums.calls) {
        if (call.first == (own.place.line > 0 ? own.place : Place{}) &&
            2 * samples > own.line_samples)
          own.call = call.second;
      }
    }
    std::ranges::stable_sort(found, std::greater(), &Hotspot::samples);
    return found;
  }

 private:
  struct Sums {
    uint64_t all = 0;
    uint64_t in_calls = 0;
    bool is_own = false;
    std::map<Place, uint64_t> lines;
    std::map<std::pair<Place, std::string_view>, uint64_t> calls;
  };

  std::map<std::pair<std::string_view, std::string_view>, Sums> functions_;
};

std::optional<Imbalance> imbalance_in(const RankLoads& loads) {
  constexpr double kNotable = 0.1;
  // Of thousands of equal ranks, the highest lies up to this many deviations above the mean.
  constexpr double kDeviations = 4;
  if (loads.size() < 2) return std::nullopt;
  const auto work_of = [](const auto& rank) { return static_cast<double>(rank.second.work()); };
  double mean = 0;
  for (const auto& rank : loads) mean += work_of(rank) / static_cast<double>(loads.size());
  const auto busiest = std::ranges::max_element(loads, {}, work_of);
  const double excess = work_of(*busiest) - mean;
  if (excess <= std::max(kNotable * mean, kDeviations * std::sqrt(mean))) return std::nullopt;
  return Imbalance{busiest->first, std::ranges::min_element(loads, {}, work_of)->first,
                   excess / mean};
}

}  // namespace

Evidence::Evidence(const Part& own_part)
    : part(own_part), imbalance(imbalance_in(own_part.rank_loads)) {
  HotspotFinder in_work;
  HotspotFinder in_mpi;
  HotspotFinder in_openmp;
  for (const Row& row : part.own_code.rows) {
    if (row.labels->state > ThreadState::kRunning) continue;
    samples += row.samples[0];
    by_category.at(static_cast<size_t>(row.labels->category)) += row.samples[0];
    if (row.function == kUnseenName) continue;
    (row.labels->category == Category::kMpi      ? in_mpi
     : row.labels->category == Category::kOpenMp ? in_openmp
                                                 : in_work)
        .add(row);
  }
  work = in_work.hottest_first();
  mpi = in_mpi.hottest_first();
  openmp = in_openmp.hottest_first();
}

}  // namespace pskit::psprocess
