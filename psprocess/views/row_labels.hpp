#pragma once

#include <string>
#include <unordered_set>

#include "psprocess/analysis/table.hpp"

namespace pskit::psprocess {

// The keys of some rows, as printable text that tells them apart.
class RowLabels {
 public:
  explicit RowLabels(std::span<const Row> rows);

  static std::string_view title_of(Key key);
  // Shortened to `width`.
  std::string text_of(const Row& row, Key key, size_t width) const;

 private:
  std::unordered_set<std::string_view> ambiguous_;  // functions that need their module's name
};

// What a view calls the samples that are in no region.
std::string region_label(std::string_view path);

}  // namespace pskit::psprocess
