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
};

// Divides the rows of a table that has the key of regions, by their first column.
std::vector<RegionSamples> samples_by_region(std::span<const Row> rows);

}  // namespace pskit::psprocess
