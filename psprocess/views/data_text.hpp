#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/data_objects.hpp"
#include "psprocess/analysis/sharing.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// `table` is the one that the objects are rows of.
std::string data_text(const std::vector<ObjectSummary>& objects, const Table& table,
                      const Style& style);
std::string sharing_text(const std::vector<SharedLine>& lines, const Style& style);

}  // namespace pskit::psprocess
