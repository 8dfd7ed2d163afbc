#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

// The candidate that `typed` is most likely a misspelling of, if any is close. Ignores case.
std::optional<std::string> closest_match(std::string_view typed,
                                         const std::vector<std::string>& candidates);

// "; did you mean 'X'?" when a candidate is close, else "; " and `otherwise`.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates,
                       std::string_view otherwise);

// The place of `typed` among `names`, in any case. Throws, with a suggestion, where it is none.
size_t index_of_choice(std::string_view what, std::string_view typed,
                       const std::vector<std::string>& names);

// `names` are in the order of the enumeration.
template <typename Choice>
Choice parse_choice(std::string_view what, std::string_view typed,
                    const std::vector<std::string>& names) {
  return static_cast<Choice>(index_of_choice(what, typed, names));
}

}  // namespace pskit
