#pragma once

#include <string>
#include <vector>

#include "libpsreport/metrics/metrics.hpp"
#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// A region, summed over all threads.
struct RegionSum {
  Region region;  // an event, or a time, that some thread lacks is absent
  size_t threads = 0;
  std::vector<MetricValue> metrics{};
  std::vector<MetricValue> exclusive_metrics{};  // the same ones, without the regions inside it
};

// Each region is followed by those inside it.
std::vector<RegionSum> sum_regions(const Report& report, const MetricLibrary& metrics);

struct RegionSamples {
  std::string path;  // empty for the samples outside all regions
  uint64_t self = 0;
  uint64_t inclusive = 0;
  std::vector<Row> rows{};  // of its own samples
  // The same, with what the other threads of its process did meanwhile, outside any region.
  uint64_t process_inclusive = 0;
  std::vector<Row> process_rows{};
};

// Divides the rows of a table that has the key of regions, by their first column.
std::vector<RegionSamples> samples_by_region(std::span<const Row> rows,
                                             std::span<const Row> process_rows = {});

// A named profile by region, and by one key of code.
struct RegionSplit {
  RegionSplit(const Profile& profile, Key code);

  Table own;
  std::optional<Table> of_process;  // unless no other thread had a sample during a region
  std::vector<RegionSamples> regions;
};

}  // namespace pskit::psprocess
