#pragma once

#include <chrono>
#include <cstdint>

namespace pskit {

// CLOCK_MONOTONIC, in nanoseconds.
inline uint64_t monotonic_time() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint64_t>(now.count());
}

}  // namespace pskit
