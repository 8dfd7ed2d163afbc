#include "libpsmeasure/plan/events/route.hpp"

#include <cmath>

namespace pskit {

std::optional<uint64_t> period_of(const Term& term, uint64_t threshold) {
  if (term.weight == 1) return threshold;
  const double period = static_cast<double>(threshold) / term.weight;
  if (period < 1 || period > 1e18 || std::abs(period - std::round(period)) > period * 1e-15)
    return std::nullopt;
  return static_cast<uint64_t>(std::round(period));
}

}  // namespace pskit
