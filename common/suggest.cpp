#include "common/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

// A swap of neighbours is the commonest slip, so it costs less than any other edit.
constexpr size_t kEdit = 3;
constexpr size_t kSwap = 2;

size_t edit_cost(std::string_view a, std::string_view b) {
  std::vector<size_t> two_back(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j * kEdit;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i * kEdit;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : kEdit);
      row[j] = std::min({replaced, previous[j] + kEdit, row[j - 1] + kEdit});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_back[j - 2] + kSwap);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> closest_match(std::string_view typed,
                                         const std::vector<std::string>& candidates) {
  const size_t allowed_edits = std::clamp<size_t>((typed.size() + 1) / 4, 1, 3);
  const std::string wanted = to_lower(typed);
  size_t best_cost = allowed_edits * kEdit + 1;
  std::optional<std::string> best;
  for (const std::string& candidate : candidates) {
    if (typed.size() > candidate.size() + allowed_edits) continue;
    const size_t cost = edit_cost(wanted, to_lower(candidate));
    if (cost < best_cost) {
      best_cost = cost;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates,
                       std::string_view otherwise) {
  const auto match = closest_match(typed, candidates);
  return match ? fmt::format("; did you mean '{}'?", *match) : fmt::format("; {}", otherwise);
}

size_t index_of_choice(std::string_view what, std::string_view typed,
                       const std::vector<std::string>& names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (equals_ignoring_case(trim(typed), names[i])) return i;
  }
  fail("unknown {} '{}'{}", what, typed,
       suggestion(typed, names, "use one of " + join(names, ", ")));
}

}  // namespace pskit
