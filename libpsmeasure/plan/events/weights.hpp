// Turns a preset's formula into a weight for each of its terms.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libpsmeasure/plan/events/route.hpp"

namespace pskit {

// From PAPI_event_info_t's `derived` and `postfix`. Empty unless the preset is a weighted sum.
std::optional<std::vector<double>> papi_weights(std::string_view derived, std::string_view postfix,
                                                size_t term_count);

// From "A + 2 * B". The terms' encodings are left to the caller.
std::vector<Term> parse_sum(std::string_view text);

// "A + 2 * B - C"
std::string describe_sum(const std::vector<Term>& terms);

}  // namespace pskit
