#include "psprocess/views/text_view.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/views/call_text.hpp"
#include "psprocess/views/comparison_text.hpp"
#include "psprocess/views/data_text.hpp"
#include "psprocess/views/header_text.hpp"
#include "psprocess/views/listing_text.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/region_text.hpp"
#include "psprocess/views/spread_text.hpp"
#include "psprocess/views/table_text.hpp"
#include "psprocess/views/time_text.hpp"

namespace pskit::psprocess {
namespace {

// Without -t, the functions of at least this share are listed, and always the hottest.
constexpr double kListedPercent = 5;

void require_data(const Analysis& analysis, const Sections& sections) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(analysis.parts, test); };
  if (sections.has_listings() && !any(&Part::profile)) {
    fail("a counting report has no functions to annotate; measure with `psrun -c profile`");
  }
  if (sections.function) analysis.require_function(*sections.function);
  if (sections.call_graph &&
      !any([](const Part& part) { return part.report().has_calls() || part.has_stacks(); })) {
    fail("the report has no call stacks; measure with `psrun -g -c profile`");
  }
  if (has_key(sections.by, Key::kRegion) &&
      !any([](const Part& part) { return !part.report().regions.empty(); })) {
    fail("the report has no regions; mark some with ps_hwpc_region_begin and ps_hwpc_region_end");
  }
}

std::vector<std::string> listings(const Analysis& analysis, const Join& join,
                                  const ViewOptions& options) {
  const Sections& sections = options.sections;
  const Style& style = options.style;
  const Table& table = join.functions.value();
  std::vector<std::string> texts;
  for (const Row& function : sections.function
                                 ? functions_called(*sections.function, table.rows)
                                 : std::vector(table.rows.begin(), table.rows.end())) {
    const bool is_minor = Table::highest_share(function.samples, table.totals) <
                          style.least_percent.value_or(kListedPercent);
    if (is_minor && !sections.function && !texts.empty()) continue;
    const Listing listing = analysis.lister_of(join).listing_of(function, sections.assembly);
    texts.push_back(sections.assembly ? assembly_text(listing, table, analysis.sources, style)
                                      : source_text(listing, table, style));
  }
  return texts;
}

std::vector<std::string> profile_sections(const Analysis& analysis, const Part& part,
                                          const ViewOptions& options) {
  const Sections& sections = options.sections;
  std::vector<std::string> texts;
  if (sections.is_by_region()) append(texts, region_samples_text(*part.profile(), options.style));
  if (sections.timeline) texts.push_back(phases_text(part, options.style));
  if (sections.call_graph && part.has_stacks())
    append(texts, call_graph_text(*part.profile(), options.style));
  const Join& join = analysis.join_of(part);
  if (sections.has_listings() && !join.has_several_columns())
    append(texts, listings(analysis, join, options));
  if (!texts.empty() || sections.has_listings() || sections.is_only_a_table() || sections.sharing)
    return texts;
  if (part.waiting) texts = waiting_text(*part.waiting, options.style);
  append(texts, profile_tables(part, options.style));
  return texts;
}

std::vector<std::string> figures(const Analysis& analysis, const Part& part,
                                 const ViewOptions& options) {
  const Report& report = part.report();
  std::vector<std::string> texts;
  if (part.profile() != nullptr) texts = profile_sections(analysis, part, options);
  if (options.sections.is_only_a_table() && part.split) return texts;
  if (part.profile() == nullptr) {
    texts = {events_text(report, analysis.metrics.events()),
             metrics_text(analysis.metrics.evaluate(report))};
  }
  append(texts, region_tree_text(report, analysis.metrics));
  texts.push_back(call_counts_text(report.calls, options.style));
  return texts;
}

// Most misses of a stream cost little, since the prefetcher hides them. So these point at the code
// to look at first.
std::string demand_headline(const Analysis& analysis, const Part& part, const Style& style) {
  std::vector<std::string> lines;
  for (const Part& other : analysis.parts) {
    const auto is_of_its_runs = [&](const Part& any) {
      return any.merged.runs == other.merged.runs;
    };
    if (!other.is_companion() || other.samples() == 0 ||
        &*std::ranges::find_if(analysis.parts, is_of_its_runs) != &part)
      continue;
    const Row& function = other.table(Key::kFunction).rows.front();
    const Row& line = other.table(Key::kLine).rows.front();
    lines.push_back(fmt::format(
        "{} has {:.1f}% of the {} {}: the loads that wait, since no prefetcher foresaw them.",
        function_or_module(function), percent(function.samples[0], other.samples()),
        with_commas(other.samples()), other.column().event.name));
    if (line.line == 0) continue;
    lines.back() += fmt::format(" The line with the most is {}:{}.",
                                base_name(std::string(line.file)), line.line);
  }
  return paragraphs("Most Demand Misses", lines, style);
}

// What shows the events of several parts at once, and so follows them all.
std::vector<std::string> joined_sections(const Analysis& analysis, const Join& join,
                                         const ViewOptions& options) {
  const Sections& sections = options.sections;
  std::vector<std::string> texts;
  if (join.split) texts.push_back(table_text(*join.split, options.style));
  if (join.has_several_columns() && sections.has_listings()) {
    append(texts, listings(analysis, join, options));
  } else if (join.has_several_columns() && !join.split && !sections.has_own_view()) {
    texts = {table_text(*join.functions, options.style), table_text(*join.lines, options.style)};
  }
  if (join.data && !join.split && !sections.has_own_view()) {
    texts.push_back(
        data_text(summarize_objects(join, &analysis.sources), join.data->objects, options.style));
  }
  if (join.split || join.functions) {
    texts.push_back(paragraphs("Reading the Columns", join.main_table().notes, options.style));
  }
  return texts;
}

}  // namespace

std::string text_view(const Analysis& analysis, const ViewOptions& options) {
  const Style& style = options.style;
  require_data(analysis, options.sections);
  std::vector<std::string> texts;
  // Companions come last, and are shown as columns beside their events.
  const auto asked =
      static_cast<size_t>(std::ranges::count(analysis.parts, false, &Part::is_companion));
  std::string last_warning;
  for (size_t i = 0; i < asked; ++i) {
    const Part& part = analysis.parts[i];
    const Report& report = part.report();
    if (asked > 1) {
      texts.push_back(fmt::format(
          "Part {} of {}: reports of different events, thresholds or engines are not added up.\n",
          i + 1, asked));
    }
    if (const auto warning = waiting_warning(part.merged); warning && *warning != last_warning)
      texts.push_back(paragraphs("Mostly Waiting", {last_warning = *warning}, style));
    append(texts, header_sections(part.merged, style));
    if (analysis.comparison) {
      texts.push_back(paragraphs("Advice", mapping_notes(report), style));
      continue;
    }
    texts.push_back(demand_headline(analysis, part, style));
    if (part.spread && options.sections.timeline) texts.push_back(phases_text(part, style));
    append(texts,
           part.spread ? spread_text(*part.spread, style) : figures(analysis, part, options));
    texts.push_back(paragraphs("Advice", advice_on(part.merged), style));
  }
  if (analysis.comparison) {
    append(texts, comparison_text(*analysis.comparison, style));
  } else {
    for (const Join& join : analysis.joins) append(texts, joined_sections(analysis, join, options));
  }
  if (options.sections.sharing) texts.push_back(sharing_text(shared_lines(analysis.parts), style));
  texts.push_back(budget_text(analysis.findings, style));
  std::erase(texts, "");
  return join(texts, "\n");
}

}  // namespace pskit::psprocess
