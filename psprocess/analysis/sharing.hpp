// Cache lines that several threads write.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/part.hpp"

namespace pskit::psprocess {

struct LineWrite {
  int64_t thread = 0;
  uint64_t offset = 0;  // in the cache line
  uint64_t bytes = 0;
  std::string data{};
  Place place{};
  uint64_t samples = 0;
};

struct SharedLine {
  int64_t pid = 0;
  uint64_t address = 0;
  std::string data{};  // the objects that were written in it
  size_t threads = 0;
  bool is_true = false;  // two threads were seen to write one byte
  uint64_t samples = 0;
  double percent = 0;  // of its profile's
  std::vector<LineWrite> writes{};
};

// Only samples of time tell which accesses are writes.
bool can_show_sharing(const Part& part);
// Hottest first.
std::vector<SharedLine> shared_lines(const std::vector<Part>& parts);

}  // namespace pskit::psprocess
