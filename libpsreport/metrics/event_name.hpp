// The modifiers with which an event's name asks for precise samples.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pskit {

inline constexpr unsigned kHighestPrecision = 3;

struct PreciseName {
  std::string event;                  // with its other modifiers
  std::optional<unsigned> precision;  // empty for the highest that there is
};

// "cycles:upp" gives "cycles:u" and 2. It also takes "cpu/event=0xc0/pp", perf's ":P", and
// libpfm4's ":precise=0". The level is not checked.
PreciseName split_precision(std::string_view name);

}  // namespace pskit
