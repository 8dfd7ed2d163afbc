// What the views tell of each object, beside its samples.
#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/joining.hpp"
#include "psprocess/analysis/source_files.hpp"

namespace pskit::psprocess {

struct ObjectSummary {
  Row row;  // of the join's data
  DataKind kind = DataKind::kUnknown;
  uint64_t bytes = 0;  // 0 where unknown
  bool is_upper_bound = false;
  std::string file{};  // these three: of a heap object's site
  uint64_t line = 0;
  std::string source{};
  Row hottest_line{};
};

// Hottest first. With no `sources`, they have no source text.
std::vector<ObjectSummary> summarize_objects(const Join& join, SourceFiles* sources);

// "290 MB", "<= 12.5 KB"; empty where it is unknown.
std::string object_size_text(const ObjectSummary& object);

}  // namespace pskit::psprocess
