#include "psprocess/views/text_view.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveats.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/views/call_text.hpp"
#include "psprocess/views/comparison_text.hpp"
#include "psprocess/views/header_text.hpp"
#include "psprocess/views/listing_text.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/region_text.hpp"
#include "psprocess/views/spread_text.hpp"

namespace pskit::psprocess {
namespace {

// Without -t, the functions of at least this share are listed, and always the hottest.
constexpr double kListedPercent = 5;

std::vector<SourceLine> functions_of(const Profile& profile) {
  return roll_up(profile.source.value().lines, Level::kFunction);
}

void require_function(const Analysis& analysis, const std::string& name) {
  std::vector<std::string> known;
  for (const Part& part : analysis.parts) {
    if (part.profile() == nullptr) continue;
    const std::vector<SourceLine> functions = functions_of(*part.profile());
    if (!functions_called(name, functions).empty()) return;
    for (const SourceLine& row : functions)
      add_once(known, row.function.substr(0, row.function.find('(')));
  }
  fail("no function called '{}' has samples{}", name,
       suggestion(name, known,
                  "if it was inlined, add --inline. The hottest are " + abridged_list(known)));
}

void require_data(const Analysis& analysis, const Sections& sections) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(analysis.parts, test); };
  if ((sections.source || sections.assembly) && !any(&Part::profile)) {
    fail("a counting report has no functions to annotate; measure with `psrun -c profile`");
  }
  if (sections.function) require_function(analysis, *sections.function);
  if (sections.call_graph && !any([](const Part& part) {
        return !part.report().calls.is_empty() ||
               (part.profile() && !part.profile()->callgraph.empty());
      })) {
    fail("the report has no call stacks; measure with `psrun -g -c profile`");
  }
  if (sections.by_region && !any([](const Part& part) { return !part.report().regions.empty(); })) {
    fail("the report has no regions; mark some with ps_hwpc_region_begin and ps_hwpc_region_end");
  }
}

std::vector<std::string> listings(const Analysis& analysis, const Part& part,
                                  const Sections& sections, const Style& style) {
  const uint64_t total = part.profile()->total_samples();
  std::vector<SourceLine> functions = functions_of(*part.profile());
  if (sections.function) functions = functions_called(*sections.function, functions);
  std::vector<std::string> texts;
  for (const SourceLine& function : functions) {
    const bool is_minor =
        percent(function.samples, total) < style.least_percent.value_or(kListedPercent);
    if (is_minor && !sections.function && !texts.empty()) break;
    const Listing listing = analysis.lister_of(part).listing_of(function, sections.assembly);
    texts.push_back(sections.assembly ? assembly_text(listing, total, analysis.sources, style)
                                      : source_text(listing, total, style));
  }
  return texts;
}

std::vector<std::string> profile_sections(const Analysis& analysis, const Part& part,
                                          const Sections& sections, const Style& style) {
  const Profile& profile = *part.profile();
  std::vector<std::string> texts;
  if (sections.by_region) append(texts, region_samples_text(profile, style));
  if (sections.call_graph && !profile.callgraph.empty())
    append(texts, call_graph_text(profile, style));
  if (sections.source || sections.assembly)
    append(texts, listings(analysis, part, sections, style));
  return texts.empty() && !sections.function ? profile_tables(profile, style) : texts;
}

std::vector<std::string> figures(const Analysis& analysis, const Part& part,
                                 const ViewOptions& options) {
  const Report& report = part.report();
  std::vector<std::string> texts =
      part.profile() != nullptr ? profile_sections(analysis, part, options.sections, options.style)
                                : std::vector{events_text(report, analysis.metrics.events()),
                                              metrics_text(analysis.metrics.evaluate(report))};
  append(texts, region_tree_text(report, analysis.metrics));
  texts.push_back(call_counts_text(report.calls, options.style));
  return texts;
}

}  // namespace

std::string text_view(const Analysis& analysis, const ViewOptions& options) {
  const Style& style = options.style;
  require_data(analysis, options.sections);
  std::vector<std::string> texts;
  for (size_t i = 0; i < analysis.parts.size(); ++i) {
    const Part& part = analysis.parts[i];
    const Report& report = part.report();
    if (analysis.parts.size() > 1) {
      texts.push_back(fmt::format(
          "Part {} of {}: reports of different events, thresholds or engines are not added up.\n",
          i + 1, analysis.parts.size()));
    }
    append(texts, header_sections(part.merged, style));
    if (analysis.comparison) {
      texts.push_back(paragraphs("Advice", mapping_notes(report), style));
      continue;
    }
    append(texts,
           part.spread ? spread_text(*part.spread, style) : figures(analysis, part, options));
    texts.push_back(paragraphs("Advice", advice_on(report), style));
  }
  if (analysis.comparison) append(texts, comparison_text(*analysis.comparison, style));
  texts.push_back(budget_text(analysis.findings, style));
  std::erase(texts, "");
  return join(texts, "\n");
}

}  // namespace pskit::psprocess
