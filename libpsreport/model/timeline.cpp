#include "libpsreport/model/timeline.hpp"

#include <fmt/format.h>

namespace pskit {

std::string seconds_text(uint64_t nanoseconds) {
  return fmt::format("{:.3f}", seconds_in(nanoseconds));
}

}  // namespace pskit
