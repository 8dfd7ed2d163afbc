#include "libpsreport/model/companions.hpp"

#include <utility>

#include "libpsreport/model/profile_algebra.hpp"

namespace pskit {
namespace {

void keep_own_region_counts(Report& report) {
  const std::vector<std::string> events = report.events();
  for (ThreadRegions& thread : report.regions) {
    for (Region& region : thread.regions) {
      std::erase_if(region.counts, [&](const RegionCount& count) {
        return std::ranges::count(events, count.event) == 0;
      });
    }
  }
}

}  // namespace

void set_companions_apart(Report& report, size_t count) {
  if (count == 0) return;
  Profile& profile = *report.profile();
  const size_t first = profile.columns.size() - count;
  for (size_t i = 0; i < count; ++i)
    report.companions.push_back(with_columns(profile, first + i, 1));
  profile = with_columns(profile, 0, first);
}

std::vector<Report> take_companions(Report& report) {
  std::vector<Report> taken;
  for (Profile& profile : std::exchange(report.companions, {})) {
    taken.push_back({report.execution, report.method,
                     report.caveats.for_column(profile.columns[0].event.name), report.annotation,
                     std::move(profile), report.regions});
    taken.back().is_companion = true;
    keep_own_region_counts(taken.back());
  }
  if (!taken.empty()) keep_own_region_counts(report);
  return taken;
}

}  // namespace pskit
