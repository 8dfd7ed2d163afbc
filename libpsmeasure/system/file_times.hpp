#pragma once

#include <algorithm>
#include <ctime>

#include "common/clock.hpp"

namespace pskit {

// Of a time of day, such as a file's. 0 for one before the machine started.
inline uint64_t monotonic_time_of(const timespec& moment) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const double ahead = static_cast<double>(moment.tv_sec - now.tv_sec) * 1e9 +
                       static_cast<double>(moment.tv_nsec - now.tv_nsec);
  const double time = static_cast<double>(monotonic_time()) + ahead;
  return static_cast<uint64_t>(std::clamp(time, 0.0, static_cast<double>(INT64_MAX)));
}

}  // namespace pskit
