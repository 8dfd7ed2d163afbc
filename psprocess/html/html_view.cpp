#include "psprocess/html/html_view.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/error.hpp"
#include "libpsreport/model/caveats.hpp"
#include "libpsreport/text/facts.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/analysis/rollup.hpp"
#include "psprocess/html/empty_page.hpp"
#include "psprocess/html/flame_data.hpp"
#include "psprocess/html/listing_data.hpp"

namespace pskit::psprocess {
namespace {

constexpr std::string_view kDataElement = R"(<script type="application/json" id="data">)";

std::vector<uint64_t> table_rows(const std::vector<SourceLine>& lines, Level level,
                                 StringTable& strings) {
  std::vector<uint64_t> rows;
  for (const SourceLine& row : roll_up(lines, level)) {
    rows.insert(rows.end(), {row.samples, strings.id_of(row.module), strings.id_of(row.file),
                             strings.id_of(row.function), row.line});
  }
  return rows;
}

Json call_graph_rows(const Profile& profile, StringTable& strings) {
  Json rows = Json::array();
  if (profile.callgraph.empty()) return rows;
  for (const CallNode& node : call_graph(profile.source->stacks)) {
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
  const std::vector<SourceLine>& lines = profile.source.value().lines;
  json["modules"] = table_rows(lines, Level::kModule, strings);
  json["files"] = table_rows(lines, Level::kFile, strings);
  json["functions"] = table_rows(lines, Level::kFunction, strings);
  json["lines"] = table_rows(lines, Level::kLine, strings);
  json["call_graph"] = call_graph_rows(profile, strings);
  if (!json["regions"].empty()) {
    size_t index = 0;
    for (const RegionSamples& region : samples_by_region(profile))
      json["regions"][index++]["functions"] = table_rows(region.lines, Level::kFunction, strings);
  }
  json["period"] = amount_of(profile.event, profile.threshold);
  json["unwinder"] = profile.callgraph;
  json["flame"] = flame_data(profile, strings);
  json["differential"] = analysis.comparison ? differential_data(analysis, part, strings) : Json();
  json["listings"] = listing_data(analysis, part, options, strings);
}

// JavaScript would round a count above 2^53.
void make_text(Json& count) { count = count.dump(); }

void complete_counts(Json& json, const Report& report, const MetricLibrary& metrics) {
  size_t index = 0;
  for (const EventCount& entry : std::get<Counts>(report.data).events) {
    Json& event = json["counts"]["events"][index++];
    make_text(event["value"]);
    event["engine"] = entry.engine;
  }
  index = 0;
  for (const RegionSum& sum : sum_regions(report.regions)) {
    Json& region = json["regions"][index++];
    for (Json& event : region["events"]) {
      make_text(event["inclusive"]);
      make_text(event["exclusive"]);
    }
    const auto exclusive = metrics.evaluate(report_of_region(report, sum.region, true));
    for (Json& metric : region["metrics"]) {
      const auto own = std::ranges::find(exclusive, metric["name"].get<std::string>(),
                                         [](const MetricValue& each) { return each.metric.name; });
      metric["exclusive"] = own != exclusive.end() && own->value ? Json(*own->value) : Json();
    }
  }
}

Json machine_rows(const Machine& machine) {
  Json rows = Json::array();
  for (const auto& [label, value] : machine_facts(machine))
    rows.push_back(Json::array({label, value}));
  return rows;
}

void require_function(const Analysis& analysis, const std::string& name) {
  const auto has_it = [&](const Part& part) {
    return part.profile() != nullptr &&
           !functions_called(name, part.profile()->source.value().lines).empty();
  };
  if (std::ranges::none_of(analysis.parts, has_it))
    fail("no function called '{}' has samples; if it was inlined, add --inline", name);
}

// What text would have shown in place of its tables.
const char* first_view(const Sections& sections) {
  if (sections.assembly) return "assembly";
  if (sections.source) return "source";
  if (sections.call_graph) return "flame";
  return sections.by_region ? "regions" : "overview";
}

Json page_data(const Analysis& analysis, const ViewOptions& options) {
  Json data = analysis_json(analysis);
  StringTable strings;
  for (size_t i = 0; i < analysis.parts.size(); ++i) {
    const Part& part = analysis.parts[i];
    Json& json = data["parts"][i];
    json["machine"] =
        machine_rows(options.style.shows_machine ? part.report().execution.machine : Machine());
    if (part.profile() != nullptr) {
      pack_profile(json["profile"], analysis, part, options, strings);
    } else {
      complete_counts(json, part.report(), analysis.metrics);
    }
  }
  data["baseline_notes"] = Json::array();
  for (const Part& part : analysis.baseline) {
    for (const std::string& note : caveats_of(part.report()))
      data["baseline_notes"].push_back(note);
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
  if (options.sections.function) require_function(analysis, *options.sections.function);
  std::string page = empty_page();
  page.insert(page.find(kDataElement) + kDataElement.size(),
              inert_in_html(json_text(page_data(analysis, options), -1)));
  return page;
}

}  // namespace pskit::psprocess
