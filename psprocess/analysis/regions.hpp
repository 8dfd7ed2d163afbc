#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

struct RegionSum {
  Region region;  // an event, or a time, that some thread lacks is absent
  size_t threads = 0;
};

// Over all threads. Each region is followed by those inside it.
std::vector<RegionSum> sum_regions(const std::vector<ThreadRegions>& threads);

// `whole` as if it had measured only this region, so that metrics can be derived from it.
Report report_of_region(const Report& whole, const Region& region, bool is_exclusive);

struct RegionSamples {
  std::string path;  // empty for the samples outside all regions
  uint64_t self = 0;
  uint64_t inclusive = 0;
  std::vector<SourceLine> lines{};  // of its own samples
};

// Of a processed profile. Their own samples add up to the profile's.
std::vector<RegionSamples> samples_by_region(const Profile& profile);

}  // namespace pskit::psprocess
