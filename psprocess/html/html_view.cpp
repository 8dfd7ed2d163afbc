#include "psprocess/html/html_view.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/lists.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "libpsreport/text/facts.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/html/empty_page.hpp"
#include "psprocess/html/flame_data.hpp"
#include "psprocess/html/listing_data.hpp"
#include "psprocess/html/timeline_data.hpp"
#include "psprocess/names/short_name.hpp"
#include "psprocess/views/data_json.hpp"
#include "psprocess/views/own_code_text.hpp"
#include "psprocess/views/summary_text.hpp"

namespace pskit::psprocess {
namespace {

constexpr std::string_view kDataElement = R"(<script type="application/json" id="data">)";

std::vector<uint64_t> table_rows(std::span<const Row> table, StringTable& strings) {
  std::vector<uint64_t> rows;
  for (const Row& row : table) {
    rows.insert(rows.end(), {row.samples[0], strings.id_of(row.module), strings.id_of(row.file),
                             strings.id_of(row.function), row.line});
  }
  return rows;
}

Json call_graph_rows(const Profile& profile, StringTable& strings) {
  Json rows = Json::array();
  if (profile.callgraph == Callgraph::kNone) return rows;
  for (const CallNode& node : call_graph(profile)) {
    std::vector<uint64_t> row = {strings.id_of(node.function), strings.id_of(node.module),
                                 node.cost.inclusive};
    for (const auto& [caller, cost] : node.callers) row.insert(row.end(), {caller, cost.inclusive});
    rows.push_back(row);
  }
  return rows;
}

// Replaces the tables, whose rows each spell out their names, and adds what only the page shows.
void pack_profile(Json& json, const Analysis& analysis, const Part& part,
                  const ViewOptions& options, StringTable& strings) {
  const Profile& profile = *part.profile();
  json["modules"] = table_rows(part.table(Key::kModule).rows, strings);
  json["files"] = table_rows(part.table(Key::kFile).rows, strings);
  json["functions"] = table_rows(part.table(Key::kFunction).rows, strings);
  json["lines"] = table_rows(part.table(Key::kLine).rows, strings);
  json["call_graph"] = call_graph_rows(profile, strings);
  if (!json["regions"].empty()) {
    const RegionSplit split(profile, Key::kFunction);
    size_t index = 0;
    for (const RegionSamples& region : split.regions) {
      Json& own = json["regions"][index++];
      own["functions"] = table_rows(region.rows, strings);
      if (split.of_process) own["process_functions"] = table_rows(region.process_rows, strings);
    }
  }
  json["period"] = amount_of(part.column().event, part.column().period);
  json["cost"] = plain_name_of(part.column().event, analysis.metrics.events());
  json["unwinder"] = part.report().method.is_simulated() && part.has_stacks()
                         ? "followed by the simulator"
                         : name_of(profile.callgraph);
  json["flame"] = flame_data(part, strings);
  if (part.times) json["timeline"].update(timeline_data(part, strings));
  json["differential"] = analysis.comparison ? differential_data(analysis, part, strings) : Json();
  json["listings"] = listing_data(analysis, part, options, strings);
}

// JavaScript would round a count above 2^53.
void make_text(Json& count) { count = count.dump(); }

void complete_counts(Json& json, const Report& report, const MetricLibrary& metrics) {
  size_t index = 0;
  for (const EventCount& entry : report.counts()->events) {
    Json& event = json["counts"]["events"][index++];
    make_text(event["value"]);
    event["engine"] = name_of(entry.engine);
  }
  index = 0;
  for (const RegionSum& sum : sum_regions(report, metrics)) {
    Json& region = json["regions"][index++];
    for (Json& event : region["events"]) {
      make_text(event["inclusive"]);
      make_text(event["exclusive"]);
    }
    for (size_t i = 0; i < sum.exclusive_metrics.size(); ++i) {
      const std::optional<double>& value = sum.exclusive_metrics[i].value;
      region["metrics"][i]["exclusive"] = value ? Json(*value) : Json();
      if (!value && sum.metrics[i].value)
        region["metrics"][i]["why_unavailable"] = sum.exclusive_metrics[i].obstacle;
    }
  }
}

Json machine_rows(const Machine& machine) {
  Json rows = Json::array();
  for (const auto& [label, value] : machine_facts(machine))
    rows.push_back(Json::array({label, value}));
  return rows;
}

// A row is the numbers of its keys' texts, its line, and its values.
Json packed_table(const Table& table, const std::vector<size_t>& parts, StringTable& strings) {
  Keys keys = with_implied(table.keys);
  std::erase(keys, Key::kLine);
  if (has_key(keys, Key::kFile)) add_once(keys, Key::kModule);
  Json json = table_head_json(table);
  json["parts"] = parts;
  for (const Key key : keys) json["keys"].push_back(name_of(key));
  json["totals"] = values_json(table, table.totals);
  Json& rows = json["rows"] = Json::array();
  for (const Row& row : table.rows) {
    for (const Key key : keys) rows.push_back(strings.id_of(row.text_of(key)));
    rows.push_back(row.line);
    for (const Json& value : values_json(table, row.samples)) rows.push_back(value);
  }
  return json;
}

std::vector<size_t> part_numbers(const Analysis& analysis, const std::vector<const Part*>& parts) {
  std::vector<size_t> numbers;
  numbers.reserve(parts.size());
  for (const Part* part : parts)
    numbers.push_back(static_cast<size_t>(part - analysis.parts.data()));
  return numbers;
}

void add_data(const Analysis& analysis, const ViewOptions& options, Json& data,
              StringTable& strings) {
  data["data"] = Json::array();
  for (const Join& join : analysis.joins) {
    if (!join.data) continue;
    Json facts = Json::array();
    for (const ObjectSummary& object :
         summarize_objects(join, options.includes_source ? &analysis.sources : nullptr)) {
      facts.push_back(object_json(object));
      facts.back()["size"] = object_size_text(object);
    }
    const std::vector<size_t> parts = part_numbers(analysis, join.data->parts);
    data["data"].push_back({{"objects", packed_table(join.data->objects, parts, strings)},
                            {"lines", packed_table(join.data->lines, parts, strings)},
                            {"facts", std::move(facts)}});
  }
  const std::vector<SharedLine> lines = shared_lines(analysis.parts);
  data["sharing"] = options.sections.sharing || !lines.empty() ? sharing_json(lines) : Json();
}

// Those that the parts' own tables do not hold already.
void add_tables(const Analysis& analysis, Json& data, StringTable& strings) {
  data["splits"] = data["joined"] = data["not_joined"] = Json::array();
  for (const Join& join : analysis.joins) {
    const std::vector<size_t> parts = part_numbers(analysis, join.parts);
    if (join.split) data["splits"].push_back(packed_table(*join.split, parts, strings));
    if (!join.why_apart.empty()) data["not_joined"].push_back(join.why_apart);
    if (!join.has_several_columns()) continue;
    data["joined"].push_back({{"functions", packed_table(*join.functions, parts, strings)},
                              {"lines", packed_table(*join.lines, parts, strings)},
                              {"module_names", join.module_names}});
  }
}

// What text would have shown in place of its tables.
const char* first_view(const Sections& sections) {
  if (sections.sharing) return "sharing";
  if (sections.timeline) return "timeline";
  if (sections.assembly) return "assembly";
  if (sections.source) return "source";
  if (sections.call_graph) return "flame";
  if (sections.is_only_a_table()) return "split";
  return sections.is_by_region() ? "regions" : "overview";
}

// The page shows a function by its label, or where even that has no room, by its own name.
void add_names_and_summary(const Analysis& analysis, const ViewOptions& options, Json& data,
                           StringTable& strings) {
  constexpr size_t kLongestLabel = 90;
  const FunctionLabels labels(analysis.function_names(), kLongestLabel);
  std::vector<uint64_t> rows;
  for (const std::string_view function : analysis.function_names()) {
    const std::string own = ShortName(function).own;
    if (own == function && labels.label_of(function) == function) continue;
    rows.insert(rows.end(), {strings.id_of(function), strings.id_of(labels.label_of(function)),
                             strings.id_of(own)});
  }
  data["labels"] = rows;
  data["clocks"] = analysis.clocks();
  std::vector<Sentence> summary = summarize(analysis, options.question(), labels);
  fit_summary(summary, {});
  for (const auto& [kind, text, place] : summary) {
    constexpr std::array kKinds = {"run", "finding", "source", "detail", "caveat", "next"};
    data["summary"].push_back(
        {{"kind", kKinds.at(static_cast<size_t>(kind))},
         {"text", text},
         {"place", place && !place->function.empty() ? code_json(*place) : Json()}});
  }
}

Json page_data(const Analysis& analysis, const ViewOptions& options) {
  Json data = analysis_json(analysis);
  StringTable strings;
  for (size_t i = 0; i < analysis.parts.size(); ++i) {
    const Part& part = analysis.parts[i];
    Json& json = data["parts"][i];
    if (part.is_companion()) json["is_companion"] = true;
    json["machine"] =
        machine_rows(options.style.shows_machine ? part.report().execution.machine : Machine());
    if (part.profile() != nullptr) {
      pack_profile(json["profile"], analysis, part, options, strings);
      if (options.sections.own_code || std::ranges::any_of(options.sections.by, is_of_ownership)) {
        for (const std::string& note : own_code_notes(part, options.sections.own_code))
          json["advice"].push_back(note);
      }
    } else {
      complete_counts(json, part.report(), analysis.metrics);
    }
  }
  add_names_and_summary(analysis, options, data, strings);
  add_tables(analysis, data, strings);
  add_data(analysis, options, data, strings);
  data["baseline_notes"] = Json::array();
  for (const Part& part : analysis.baseline) {
    for (const std::string& note : notes_on(part.report())) data["baseline_notes"].push_back(note);
  }
  data["includes_source"] = options.includes_source;
  data["least_percent"] = options.style.least_percent.value_or(0);
  data["first_view"] = first_view(options.sections);
  data["strings"] = strings.strings();
  return data;
}

// Without a '<', nothing in the data can end its element, or open a comment.
std::string inert_in_html(const std::string& json) {
  std::string text;
  text.reserve(json.size());
  for (const char c : json) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string html_view(const Analysis& analysis, const ViewOptions& options) {
  if (options.sections.function) analysis.require_function(*options.sections.function);
  std::string page = empty_page();
  page.insert(page.find(kDataElement) + kDataElement.size(),
              inert_in_html(json_text(page_data(analysis, options), -1)));
  return page;
}

}  // namespace pskit::psprocess
