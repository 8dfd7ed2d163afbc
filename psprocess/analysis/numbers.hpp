#pragma once

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "common/text.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit::psprocess {

// A metric has three decimals. A mean of counts is whole, unless it is small.
inline std::string number_text(double value, bool is_metric) {
  if (is_metric || value < 0 || value >= 1e19) return fmt::format("{:.3f}", value);
  if (value < 100 && value != std::floor(value)) return fmt::format("{:.1f}", value);
  return with_commas(static_cast<uint64_t>(std::round(value)));
}

// The nanoseconds in a unit of each event that is a clock.
using Clocks = std::map<std::string, uint64_t, std::less<>>;

inline void add_clocks(const Report& report, Clocks& clocks) {
  const auto add = [&](const Event& event) {
    if (event.nanoseconds_per_unit() > 0) clocks[event.name] = event.nanoseconds_per_unit();
  };
  if (report.profile() != nullptr) return add(report.profile()->columns.front().event);
  for (const EventCount& entry : report.counts()->events) add(entry.event);
}

// Of the event or metric with that name: a time as "448 ms", and any other as above.
inline std::string amount_text(double value, std::string_view name, bool is_metric,
                               const Clocks& clocks) {
  const auto clock = is_metric ? clocks.end() : clocks.find(name);
  return clock != clocks.end() ? duration_text(value * static_cast<double>(clock->second))
                               : number_text(value, is_metric);
}

// "+5.0%"; what grew from nothing is "new".
inline std::string change_text(std::optional<double> fraction) {
  if (!fraction) return "new";
  return fmt::format("{:+.{}f}%", 100 * *fraction,
                     *fraction != 0 && std::abs(*fraction) < 0.001 ? 3 : 1);
}

}  // namespace pskit::psprocess
