#include "psprocess/views/text_view.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/views/call_text.hpp"
#include "psprocess/views/comparison_text.hpp"
#include "psprocess/views/data_text.hpp"
#include "psprocess/views/header_text.hpp"
#include "psprocess/views/listing_text.hpp"
#include "psprocess/views/own_code_text.hpp"
#include "psprocess/views/profile_text.hpp"
#include "psprocess/views/region_text.hpp"
#include "psprocess/views/spread_text.hpp"
#include "psprocess/views/summary_text.hpp"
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

const Part* first_asked(const Join& join) {
  const auto found = std::ranges::find(join.parts, false, &Part::is_companion);
  return found != join.parts.end() ? *found : nullptr;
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
  if (sections.own_code) texts.push_back(library_calls_text(part, options.style));
  // On a terminal, the tables with all events stand in for those with one.
  Keys keys = {Key::kModule, Key::kFile, Key::kFunction, Key::kLine};
  if (options.style.columns && join.has_several_columns())
    keys.resize(&part == first_asked(join) ? 2 : 0);
  append(texts, profile_tables(part, keys, options.style));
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

// A terminal gets no header, and of the notes only those that the summary has not told.
std::string brief_notes(const Part& part, const std::string& caveat_told, const Style& style) {
  const Report& report = part.report();
  Caveats warnings;
  for (const Caveat& caveat : caveats_of(report)) {
    const bool is_told = caveat.kind == CaveatKind::kFiltered ||
                         (caveat.kind == CaveatKind::kSubstituted && report.method.is_simulated());
    if (is_warning(caveat, report) && !is_told) warnings.add(caveat);
  }
  std::vector<std::string> notes = sentences_for(warnings, report);
  if (const auto warning = waiting_warning(part.merged)) notes.push_back(*warning);
  if (part.profile() != nullptr) append(notes, advice_on(part.merged));
  std::erase(notes, caveat_told);
  return paragraphs("Notes", notes, style);
}

// A part's own sections.
std::vector<std::string> part_sections(const Analysis& analysis, const Part& part,
                                       const ViewOptions& options, const std::string& caveat_told) {
  const Style& style = options.style;
  const Sections& sections = options.sections;
  std::vector<std::string> texts = style.columns
                                       ? std::vector{brief_notes(part, caveat_told, style)}
                                       : header_sections(part.merged, style);
  if (!analysis.comparison) {
    if (part.spread && sections.timeline) texts.push_back(phases_text(part, style));
    append(texts,
           part.spread ? spread_text(*part.spread, style) : figures(analysis, part, options));
  }
  if (part.profile() != nullptr &&
      (sections.own_code || std::ranges::any_of(sections.by, is_of_ownership)))
    texts.push_back(paragraphs("Own Code", own_code_notes(part, sections.own_code), style));
  if (!style.columns) {
    texts.push_back(paragraphs(
        "Advice", analysis.comparison ? mapping_notes(part.report()) : advice_on(part.merged),
        style));
  }
  return texts;
}

std::vector<std::string> all_sections(const Analysis& analysis, const ViewOptions& options,
                                      const std::string& caveat_told) {
  const Style& style = options.style;
  std::vector<std::string> texts;
  // Companions come last, and are shown as columns beside their events.
  const auto asked =
      static_cast<size_t>(std::ranges::count(analysis.parts, false, &Part::is_companion));
  std::string last_warning;
  for (size_t i = 0; i < asked; ++i) {
    const Part& part = analysis.parts[i];
    if (asked > 1 && !(style.columns && analysis.joins.size() == 1)) {
      texts.push_back(fmt::format(
          "Part {} of {}: reports of different events, thresholds or engines are not added up.\n",
          i + 1, asked));
    }
    const auto warning = style.columns ? std::nullopt : waiting_warning(part.merged);
    if (warning && *warning != last_warning)
      texts.push_back(paragraphs("Mostly Waiting", {last_warning = *warning}, style));
    append(texts, part_sections(analysis, part, options, caveat_told));
  }
  if (analysis.comparison) {
    append(texts, comparison_text(*analysis.comparison, style));
  } else {
    for (const Join& join : analysis.joins) append(texts, joined_sections(analysis, join, options));
  }
  if (options.sections.sharing) texts.push_back(sharing_text(shared_lines(analysis.parts), style));
  texts.push_back(budget_text(analysis.findings, style));
  if (style.columns)
    texts.push_back(
        colored("--full shows how it was measured, and all rows and notes.", Color::kFaint, style) +
        "\n");
  return texts;
}

// So that the default report fits a screen of 60 lines.
size_t rows_of_default_tables(const Analysis& analysis) {
  const auto has_more_tables = [](const Part& part) { return part.waiting || part.data; };
  return std::ranges::any_of(analysis.parts, has_more_tables) ? 4 : 8;
}

// A rule is as wide as PerfSuite's, which some terminals are not.
std::string with_rules_within(std::string text, size_t columns) {
  const std::string rule = heading("");
  for (size_t at = 0; columns + 2 < rule.size() && (at = text.find(rule, at)) != std::string::npos;
       ++at)
    text.erase(at + 1, rule.size() - 2 - columns);
  return text;
}

}  // namespace

Pieces text_view(const Analysis& analysis, const ViewOptions& asked) {
  require_data(analysis, asked.sections);
  ViewOptions options = asked;
  Style& style = options.style;
  const FunctionLabels labels(
      style.columns ? analysis.function_names() : functions_in_summary(analysis),
      style.label_width());
  if (style.columns) style.labels = &labels;
  style.clocks = analysis.clocks();
  if (!options.sections.has_own_view() && options.sections.by.empty() && !analysis.comparison)
    style.most_rows = rows_of_default_tables(analysis);

  std::vector<Sentence> summary = summarize(analysis, options.question(), labels);
  fit_summary(summary, style);
  std::vector<std::string> texts = {summary_text(summary, style)};
  const auto caveat = std::ranges::find(summary, Sentence::Kind::kCaveat, &Sentence::kind);
  if (!options.is_only_summary)
    append(texts, all_sections(analysis, options, caveat != summary.end() ? caveat->text : ""));
  Pieces pieces;
  for (std::string& text : texts) {
    if (text.empty()) continue;
    if (!pieces.empty()) pieces.emplace_back("\n");
    pieces.push_back(with_rules_within(std::move(text), style.columns.value_or(SIZE_MAX / 2)));
  }
  return pieces;
}

}  // namespace pskit::psprocess
