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

}  // namespace pskit
