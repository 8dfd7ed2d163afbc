#pragma once

#include <string>
#include <unordered_set>

#include "psprocess/analysis/table.hpp"
#include "psprocess/views/style.hpp"

namespace pskit::psprocess {

// The keys of some rows, as printable text that tells them apart.
class RowLabels {
 public:
  RowLabels(std::span<const Row> rows, const Style& style);

  static std::string_view title_of(Key key);
  // Shortened to `width`, but for the label of a function.
  std::string text_of(const Row& row, Key key, size_t width) const;

 private:
  const Style& style_;
  std::unordered_set<std::string_view> ambiguous_;  // functions that need their module's name
};

// What a view calls the samples that are in no region.
std::string region_label(std::string_view path);

}  // namespace pskit::psprocess
