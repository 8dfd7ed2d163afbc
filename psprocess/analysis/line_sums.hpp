#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// Adds up the samples of equal lines, which are SourceLines or views of them. Lines that come in
// order, as most do, are never sorted.
template <typename Line>
class SumsOf {
 public:
  void reserve(size_t lines) { lines_.reserve(lines); }

  void add(Line line) {
    if (!lines_.empty()) {
      const auto order = names_of(lines_.back()) <=> names_of(line);
      if (std::is_eq(order)) {
        lines_.back().samples = checked_sum(lines_.back().samples, line.samples);
        return;
      }
      is_sorted_ = is_sorted_ && std::is_lt(order);
    }
    lines_.push_back(std::move(line));
    // Repeats must not pile up while thousands of reports are merged.
    if (!is_sorted_ && lines_.size() > 2 * last_sorted_size_ + 100000) sort();
  }

  void add_all(std::vector<Line> lines) {
    const auto is_out_of_order = [](const Line& a, const Line& b) {
      return !(names_of(a) < names_of(b));
    };
    if (lines_.empty() &&
        std::adjacent_find(lines.begin(), lines.end(), is_out_of_order) == lines.end()) {
      lines_ = std::move(lines);
      return;
    }
    for (Line& line : lines) add(std::move(line));
  }

  // In the order of their names, whatever the order of adding.
  std::vector<Line> lines() && {
    if (!is_sorted_) sort();
    return std::move(lines_);
  }
  std::vector<Line> lines() const& { return SumsOf(*this).lines(); }

 private:
  static auto names_of(const Line& line) {
    return std::tie(line.module, line.file, line.function, line.line);
  }

  void sort() {
    std::vector<Line> all = std::move(lines_);
    std::sort(all.begin(), all.end(),
              [](const Line& a, const Line& b) { return names_of(a) < names_of(b); });
    lines_.clear();
    is_sorted_ = true;
    for (Line& line : all) add(std::move(line));
    last_sorted_size_ = lines_.size();
  }

  std::vector<Line> lines_;
  bool is_sorted_ = true;
  size_t last_sorted_size_ = 0;
};

using LineSums = SumsOf<SourceLine>;

}  // namespace pskit::psprocess
