#include "psprocess/views/text_view.hpp"

#include <fmt/core.h>

#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/counts_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/views/header_text.hpp"
#include "psprocess/views/profile_text.hpp"

namespace pskit::psprocess {
namespace {

std::vector<std::string> numbers_of(const Report& report, const Style& style) {
  if (const auto* profile = std::get_if<Profile>(&report.data)) {
    return profile_tables(*profile, style);
  }
  const EventTable events = EventTable::load_installed();
  return {events_text(report, events),
          metrics_text(evaluate_metrics(report, load_standard_metrics(), events))};
}

}  // namespace

std::string text_view(const std::vector<Merged>& sums, const Style& style) {
  std::vector<std::string> sections;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (sums.size() > 1) {
      sections.push_back(fmt::format(
          "Part {} of {}: reports of different events, thresholds or engines are not added up.\n",
          i + 1, sums.size()));
    }
    append(sections, header_sections(sums[i], style));
    append(sections, numbers_of(sums[i].report, style));
    sections.push_back(paragraphs("Advice", advice_on(sums[i].report), style));
  }
  std::erase(sections, "");
  return join(sections, "\n");
}

}  // namespace pskit::psprocess
