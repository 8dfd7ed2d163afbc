// A profile's timeline, and the lists that say when an element's samples fell.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsreport/model/timeline.hpp"
#include "libpsreport/xml/xml_node.hpp"
#include "libpsreport/xml/xml_writer.hpp"

namespace pskit {

// Whether a reader keeps them. Without, a sum of thousands of reports is as quick as it can be.
enum class Times { kRead, kSkip };

void write_timeline(XmlWriter& xml, const Timeline& timeline);
std::optional<Timeline> read_timeline(const XmlNode& data);

struct TimedCount {
  size_t task = 0;
  SliceNumber slice = 0;
  uint64_t samples = 0;
  auto operator<=>(const TimedCount&) const = default;
};

// "3 4:2 @1 4": the first task has a sample in slice 3 and two in slice 4, and the next one in 4.
std::string times_text(std::vector<TimedCount> counts);
std::vector<TimedCount> read_times(const XmlNode& node, std::string_view attribute);

}  // namespace pskit
