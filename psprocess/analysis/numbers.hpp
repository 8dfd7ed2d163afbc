#pragma once

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>

#include "common/text.hpp"

namespace pskit::psprocess {

// A metric has three decimals. A mean of counts is whole, unless it is small.
inline std::string number_text(double value, bool is_metric) {
  if (is_metric || value < 0 || value >= 1e19) return fmt::format("{:.3f}", value);
  if (value < 100 && value != std::floor(value)) return fmt::format("{:.1f}", value);
  return with_commas(static_cast<uint64_t>(std::round(value)));
}

// "+5.0%"; what grew from nothing is "new".
inline std::string change_text(std::optional<double> fraction) {
  if (!fraction) return "new";
  return fmt::format("{:+.{}f}%", 100 * *fraction,
                     *fraction != 0 && std::abs(*fraction) < 0.001 ? 3 : 1);
}

}  // namespace pskit::psprocess
