#pragma once

#include <string>
#include <vector>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// A table's values as text: each event with its share of `totals`, then each metric. Every line
// that it gives is equally wide, and ends with two spaces.
class ValueColumns {
 public:
  ValueColumns(const std::vector<TableColumn>& columns, Samples totals);

  // The names, and under them the units and origins.
  const std::string& names() const { return names_; }
  const std::string& origins() const { return origins_; }
  std::string cells(Samples samples) const;

 private:
  const std::vector<TableColumn>& columns_;
  Samples totals_;
  std::vector<size_t> widths_;
  std::string names_;
  std::string origins_;
};

}  // namespace pskit::psprocess
