#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "libpsreport/report.hpp"

namespace pskit::psprocess {

// Adds up the samples of equal source lines.
class LineSums {
 public:
  void add(SourceLine line) {
    uint64_t& sum =
        sums_[{std::move(line.module), std::move(line.file), std::move(line.function), line.line}];
    sum = checked_sum(sum, line.samples);
  }

  // In the order of their names, whatever the order of adding.
  std::vector<SourceLine> lines() const {
    std::vector<SourceLine> all;
    all.reserve(sums_.size());
    for (const auto& [key, samples] : sums_) {
      const auto& [module, file, function, line] = key;
      all.push_back({module, file, function, line, samples});
    }
    return all;
  }

 private:
  std::map<std::tuple<std::string, std::string, std::string, uint64_t>, uint64_t> sums_;
};

}  // namespace pskit::psprocess
