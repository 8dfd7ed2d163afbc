// When samples fell.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace pskit {

// From 1; 0 is for a sample whose time is not kept.
using SliceNumber = uint32_t;

// Slices start this long, and double whenever the run outgrows the most. So a run of half a second
// or more has over half as many.
inline constexpr uint64_t kShortestSliceNs = 5000000;
inline constexpr SliceNumber kMostSlices = 200;
// No run is as long, and sums of such times do not overflow.
inline constexpr uint64_t kLongestRunNs = uint64_t{1} << 60U;

// A part of a run, in nanoseconds since its start.
struct TimeSpan {
  uint64_t from = 0;
  uint64_t to = 0;
  bool operator==(const TimeSpan&) const = default;

  uint64_t length() const { return to - from; }
  // The least that covers both.
  TimeSpan with(const TimeSpan& other) const {
    return {std::min(from, other.from), std::max(to, other.to)};
  }
};

// Both are included.
struct SliceRange {
  SliceNumber first = 1;
  SliceNumber last = 1;
  bool operator==(const SliceRange&) const = default;
};

inline double seconds_in(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }
// "1.280"
std::string seconds_text(uint64_t nanoseconds);

// A span, in equal slices; the last may be shorter.
struct Timeline {
  TimeSpan span{};
  uint64_t slice_ns = kShortestSliceNs;
  // Above 1, only a random one in this many samples has kept its time.
  uint64_t one_in = 1;
  bool operator==(const Timeline&) const = default;

  uint64_t slices() const {
    return std::max<uint64_t>((span.length() + slice_ns - 1) / slice_ns, 1);
  }
  SliceNumber slice_at(uint64_t time) const {
    const uint64_t before = (std::max(time, span.from) - span.from) / slice_ns;
    return static_cast<SliceNumber>(std::min(before + 1, slices()));
  }
  TimeSpan span_of(SliceNumber slice) const {
    const uint64_t from = span.from + (slice - 1) * slice_ns;
    return {from, std::min(from + slice_ns, span.to)};
  }
  TimeSpan span_of(SliceRange range) const {
    return span_of(range.first).with(span_of(range.last));
  }
  SliceRange all_slices() const { return {1, slice_at(span.to)}; }
  // Doubles the slices' length until there are few enough.
  void fit_slices() {
    while (slices() > kMostSlices) slice_ns *= 2;
  }
};

}  // namespace pskit
