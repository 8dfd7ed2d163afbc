#include "libpsreport/xml/times_xml.hpp"

#include <algorithm>

namespace pskit {

void write_timeline(XmlWriter& xml, const Timeline& timeline) {
  xml.attribute("k:from", timeline.span.from).attribute("k:to", timeline.span.to);
  xml.attribute("k:slice", timeline.slice_ns);
  if (timeline.one_in > 1) xml.attribute("k:one-in", timeline.one_in);
}

std::optional<Timeline> read_timeline(const XmlNode& data) {
  const auto number = [&](const char* name) { return data.integer_attribute<uint64_t>(name); };
  const auto slice = number("k:slice");
  if (!slice) return std::nullopt;
  return Timeline{{number("k:from").value_or(0), number("k:to").value_or(0)},
                  *slice,
                  number("k:one-in").value_or(1)};
}

std::string times_text(std::vector<TimedCount> counts) {
  std::ranges::sort(counts, std::less());
  std::string text;
  size_t task = 0;
  for (const TimedCount& count : counts) {
    if (!text.empty()) text += ' ';
    if (std::exchange(task, count.task) != count.task) text += fmt::format("@{} ", task);
    text += std::to_string(count.slice);
    if (count.samples != 1) text += fmt::format(":{}", count.samples);
  }
  return text;
}

std::vector<TimedCount> read_times(const XmlNode& node, std::string_view attribute) {
  std::vector<TimedCount> counts;
  size_t task = 0;
  for (const std::string& word : words(node.attribute(attribute).value_or(""))) {
    if (word.front() == '@') {
      task = node.integer<size_t>(word.substr(1));
      continue;
    }
    const size_t colon = word.find(':');
    counts.push_back(
        {task, node.integer<SliceNumber>(word.substr(0, colon)),
         colon != std::string::npos ? node.integer<uint64_t>(word.substr(colon + 1)) : 1});
  }
  return counts;
}

}  // namespace pskit
