#include "psprocess/summary/wording.hpp"

#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"

namespace pskit::psprocess {

std::string Wording::cost_of(const Part& part) const {
  return (part.report().method.is_simulated() ? "simulated " : "") +
         plain_name_of(part.column().event, analysis.metrics.events());
}

std::string Wording::function(const Place& place) const {
  if (place.function == kUnknownName) return "unnamed code in " + base_name(place.module);
  return std::string(labels.label_of(place.function));
}

std::string Wording::function_and_line(const Place& place) const {
  return function(place) + (place.line > 0 ? " at " + line_text(place) : "");
}

void Wording::quote(const Place& place, std::vector<Sentence>& sentences) const {
  if (place.line == 0 || !question.may_quote_source) return;
  const SourceFile* source = analysis.sources.find(std::string(place.file));
  if (source == nullptr || place.line > source->lines.size()) return;
  for (const Part& part : analysis.parts) {
    if (part.profile() != nullptr &&
        is_newer_than(*source, std::string(place.module), *part.profile()))
      return;
  }
  const std::string text = join(words(source->lines[place.line - 1]), " ");
  if (!text.empty())
    sentences.push_back(
        {Sentence::Kind::kSource, fmt::format("{}: {}", line_text(place), text), place});
}

std::string line_text(const Place& place) {
  return fmt::format("{}:{}", base_name(place.file), place.line);
}

std::string share_text(uint64_t part, uint64_t whole) {
  const double percent = 100 * share_of(part, whole);
  if (part < whole && percent >= 99.5) return "over 99%";
  return part > 0 && percent <= 0.5 ? "under 1%" : fmt::format("{:.0f}%", percent);
}

std::string listed(std::vector<std::string> items) {
  if (items.size() < 2) return join(items, "");
  const std::string last = items.back();
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

}  // namespace pskit::psprocess
