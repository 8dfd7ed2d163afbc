#include "psprocess/analysis/data_objects.hpp"

#include <fmt/format.h>

#include <map>

#include "common/text.hpp"

namespace pskit::psprocess {

std::vector<ObjectSummary> summarize_objects(const Join& join, SourceFiles* sources) {
  std::vector<ObjectSummary> summaries;
  std::map<std::string, size_t, std::less<>> places;
  for (const Row& row : join.data.value().objects.rows) {
    places.emplace(row.labels->data, summaries.size());
    summaries.push_back({row});
  }
  const std::span<const Row> lines = join.data->lines.rows;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line)
    summaries[places.find(line->labels->data)->second].hottest_line = *line;

  for (const Part* part : join.data->parts) {
    const Profile& profile = *part->profile();
    for (const DataObject& object : profile.objects) {
      const auto place = places.find(data_label(profile, object));
      if (place == places.end() || object.bytes < summaries[place->second].bytes) continue;
      ObjectSummary& summary = summaries[place->second];
      summary.kind = object.kind;
      summary.bytes = object.bytes;
      summary.is_upper_bound = object.is_upper_bound;
      summary.file = profile.texts[object.file];
      summary.line = object.line;
    }
  }
  for (ObjectSummary& summary : summaries) {
    const SourceFile* source =
        sources != nullptr && summary.line > 0 ? sources->find(summary.file) : nullptr;
    if (source != nullptr && summary.line <= source->lines.size())
      summary.source = trim(source->lines[summary.line - 1]);
  }
  return summaries;
}

std::string object_size_text(const ObjectSummary& object) {
  if (object.bytes == 0) return "";
  return (object.is_upper_bound ? "<= " : "") + size_text(object.bytes);
}

}  // namespace pskit::psprocess
