#include "psprocess/views/json_view.hpp"

#include <nlohmann/json.hpp>

#include "common/escape.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/views/data_json.hpp"
#include "psprocess/views/time_json.hpp"

namespace pskit::psprocess {
namespace {

constexpr int kJsonFormat = 1;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <typename Items, typename Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json machine_json(const Machine& machine) {
  return {{"architecture", machine.architecture},
          {"cpu", machine.brand},
          {"cpuid", machine.cpuid},
          {"cpus", machine.cpu_count},
          {"mhz", or_null(machine.mhz)},
          {"memory_mb", machine.memory_mb},
          {"caches", array_of(machine.caches, [](const Cache& cache) -> Json {
             return {{"level", cache.level},
                     {"type", cache.type},
                     {"kb", cache.size_kb},
                     {"ways", cache.ways},
                     {"line_bytes", cache.line_bytes}};
           })}};
}

Json execution_json(const Merged& merged) {
  const Execution& run = merged.report.execution;
  const auto& cpu = run.cpu_seconds;
  Json json = {{"commands", merged.commands},
               {"command_line", run.command_line},
               {"hosts", merged.hosts},
               {"date", run.date},
               {"reports", merged.reports},
               {"runs", merged.runs.size()},
               {"wall_seconds", or_null(run.wall_seconds)},
               {"user_seconds", cpu ? Json(cpu->user) : Json()},
               {"system_seconds", cpu ? Json(cpu->system) : Json()},
               {"exit_status", or_null(run.exit_status)},
               {"signal", or_null(run.signal)},
               {"incomplete", or_null(run.incomplete)},
               {"annotation", merged.report.annotation}};
  if (run.part) json.update(span_json(*run.part));
  return json;
}

Json method_json(const Report& report) {
  const Method& method = report.method;
  return {
      {"engine", name_of(method.engine)},
      {"simulated", method.is_simulated()},
      {"model", simulated_model(report)},
      {"caches", simulated_caches(report)},
      {"domain", method.domain},
      {"config", method.config},
      {"config_hash", method.config_hash},
      {"substitutions",
       array_of(
           report.caveats.of_kind(CaveatKind::kSubstituted),
           [](const Caveat& own) -> Json {
             return {{"requested", own.event}, {"used", own.replacement}, {"reason", own.reason}};
           })},
      {"unavailable",
       array_of(report.caveats.of_kind(CaveatKind::kUnavailable), [](const Caveat& own) -> Json {
         return {{"event", own.event}, {"reason", own.reason}};
       })}};
}

Json event_json(const Event& event, const EventTable& table) {
  return {{"name", event.name},
          {"description", description_of(event, table)},
          {"definition", event.definition},
          {"unit", event.unit_name()}};
}

Json metrics_json(const std::vector<MetricValue>& values) {
  return array_of(values, [](const MetricValue& own) -> Json {
    return {{"name", own.metric->name},       {"description", own.metric->description},
            {"formula", own.metric->formula}, {"value", or_null(own.value)},
            {"estimate", own.is_estimate},    {"why_unavailable", own.obstacle},
            {"meaning", own.metric->meaning}};
  });
}

Json counts_json(const Report& report, const MetricLibrary& metrics) {
  return {{"events", array_of(report.counts()->events,
                              [&](const EventCount& own) {
                                Json json = event_json(own.event, metrics.events());
                                json.update({{"value", own.count.value},
                                             {"measured_fraction", own.count.measured_fraction}});
                                return json;
                              })},
          {"metrics", metrics_json(metrics.evaluate(report))}};
}

Json caveats_json(const Report& report) {
  return array_of(caveats_of(report), [](const Caveat& own) -> Json {
    return {{"kind", name_of(own.kind)},
            {"event", own.event},
            {"amount", own.amount},
            {"reason", own.reason}};
  });
}

Json rows_json(std::span<const Row> rows, Key key) {
  return array_of(rows, [&](const Row& row) {
    Json json = {{"samples", row.samples[0]}};
    if (!row.module.empty()) json["module"] = row.module;
    if (!row.file.empty()) json["file"] = row.file;
    if (!row.function.empty()) json["function"] = row.function;
    if (key == Key::kLine) json["line"] = row.line;
    return json;
  });
}

Json call_graph_json(const Profile& profile) {
  if (profile.callgraph == Callgraph::kNone) return {};
  return array_of(call_graph(profile), [](const CallNode& node) -> Json {
    return {{"module", node.module},
            {"function", node.function},
            {"self", node.cost.self},
            {"inclusive", node.cost.inclusive},
            {"callers", array_of(node.callers, [](const auto& call) -> Json {
               return {{"index", call.first},
                       {"self", call.second.self},
                       {"inclusive", call.second.inclusive}};
             })}};
  });
}

Json region_samples_json(const Report& report) {
  if (report.regions.empty()) return Json::array();
  const RegionSplit split(*report.profile(), Key::kFunction);
  return array_of(split.regions, [&](const RegionSamples& own) {
    Json json = {{"path", own.path},
                 {"self", own.self},
                 {"inclusive", own.inclusive},
                 {"functions", rows_json(own.rows, Key::kFunction)}};
    if (split.of_process) {
      json["process_inclusive"] = own.process_inclusive;
      json["process_functions"] = rows_json(own.process_rows, Key::kFunction);
    }
    return json;
  });
}

Json profile_json(const Part& part, const EventTable& table) {
  const Column& column = part.column();
  const Caveats& caveats = part.report().caveats;
  const auto rows_by = [&](Key key) { return rows_json(part.table(key).rows, key); };
  Json json = {{"event", event_json(column.event, table)},
               {"threshold", column.period},
               {"precise", or_null(column.event.precision)},
               {"samples", part.samples()},
               {"lost", caveats.amount_of(CaveatKind::kLost)},
               {"throttled", caveats.amount_of(CaveatKind::kThrottled)},
               {"total", column.total ? Json(column.total->value) : Json()},
               {"line_reader", part.profile()->naming.value().line_reader},
               {"modules", rows_by(Key::kModule)},
               {"files", rows_by(Key::kFile)},
               {"functions", rows_by(Key::kFunction)},
               {"lines", rows_by(Key::kLine)},
               {"call_graph", call_graph_json(*part.profile())},
               {"regions", region_samples_json(part.report())}};
  if (part.times) json["timeline"] = timeline_json(*part.times);
  if (part.waiting) json.update(waiting_json(*part.waiting));
  return json;
}

Json regions_json(const Report& report, const MetricLibrary& metrics) {
  return array_of(sum_regions(report, metrics), [&](const RegionSum& sum) -> Json {
    const Region& region = sum.region;
    return {{"path", region.path},
            {"calls", region.calls},
            {"threads", sum.threads},
            {"ns", or_null(region.nanoseconds)},
            {"exclusive_ns", or_null(region.exclusive_nanoseconds)},
            {"events", array_of(region.counts,
                                [](const RegionCount& own) -> Json {
                                  return {{"name", own.event},
                                          {"inclusive", own.inclusive.value},
                                          {"exclusive", own.exclusive},
                                          {"measured_fraction", own.inclusive.measured_fraction}};
                                })},
            {"metrics", metrics_json(sum.metrics)}};
  });
}

Json quantity_json(const Quantity& quantity, const Json& more) {
  Json json = {{"scope", name_of(quantity.scope)},
               {"place", quantity.place},
               {"kind", quantity.is_metric ? "metric" : "event"},
               {"name", quantity.name}};
  json.update(more);
  return json;
}

Json spread_json(const Spread& spread) {
  return {{"by", name_of(spread.unit)},
          {"members", spread.members},
          {"rows", array_of(spread.rows, [&](const SpreadRow& row) {
             return quantity_json(row.quantity, {{"members", row.members},
                                                 {"min", row.min},
                                                 {"mean", row.mean},
                                                 {"max", row.max},
                                                 {"highest", spread.members[row.highest]},
                                                 {"imbalance", row.imbalance()},
                                                 {"values", row.values}});
           })}};
}

Json part_json(const Part& part, const MetricLibrary& metrics) {
  const Report& report = part.report();
  Json json = {
      {"execution", execution_json(part.merged)},
      {"machine", machine_json(report.execution.machine)},
      {"method", method_json(report)},
      {"notes", notes_on(report)},
      {"caveats", caveats_json(report)},
      {"advice", advice_on(part.merged)},
      {"counts", part.profile() == nullptr ? counts_json(report, metrics) : Json()},
      {"profile", part.profile() != nullptr ? profile_json(part, metrics.events()) : Json()},
      {"regions", regions_json(report, metrics)},
      {"calls", array_of(call_counts(report.calls),
                         [](const CalledFunction& own) -> Json {
                           return {{"module", own.module},
                                   {"function", own.function},
                                   {"calls", own.calls},
                                   {"callers",
                                    array_of(own.callers, [](const CalledFunction& caller) -> Json {
                                      return {{"module", caller.module},
                                              {"function", caller.function},
                                              {"calls", caller.calls}};
                                    })}};
                         })},
      {"spread", part.spread ? spread_json(*part.spread) : Json()}};
  if (const auto warning = waiting_warning(part.merged)) json["mostly_waited"] = *warning;
  return json;
}

Json interval_json(const std::optional<Interval>& interval) {
  return interval ? Json{interval->low, interval->high} : Json();
}

Json comparison_json(const Comparison& comparison) {
  const auto change_json = [](const Change& own) {
    return quantity_json(own.quantity, {{"before", own.before},
                                        {"after", own.after},
                                        {"change", or_null(own.relative())},
                                        {"interval", interval_json(own.relative_interval())},
                                        {"verdict", name_of(own.verdict)},
                                        {"reading", own.reading()}});
  };
  return {{"notes", comparison.notes},
          {"programs", array_of(comparison.programs,
                                [&](const ProgramComparison& own) -> Json {
                                  return {{"program", own.program},
                                          {"runs_before", own.runs_before},
                                          {"runs_after", own.runs_after},
                                          {"changes", array_of(own.changes, change_json)}};
                                })},
          {"geometric_means", array_of(comparison.means, [](const GeometricMean& own) {
             return quantity_json(own.quantity, {{"change", own.relative},
                                                 {"interval", interval_json(own.interval)},
                                                 {"verdict", name_of(own.verdict)}});
           })}};
}

void repair_strings(Json& json) {
  if (auto* text = json.get_ptr<std::string*>(); text != nullptr && !is_utf8(*text))
    *text = printable(*text);
  if (!json.is_structured()) return;
  for (Json& child : json) repair_strings(child);
}

}  // namespace

Json analysis_json(const Analysis& analysis) {
  return {{"format", kJsonFormat},
          {"generator", PACKAGE_STRING},
          {"parts", array_of(analysis.parts,
                             [&](const Part& part) { return part_json(part, analysis.metrics); })},
          {"comparison", analysis.comparison ? comparison_json(*analysis.comparison) : Json()},
          {"budget", array_of(analysis.findings, [](const Finding& own) -> Json {
             return {{"broken", own.outcome == Outcome::kBroken},
                     {"outcome", name_of(own.outcome)},
                     {"text", own.text}};
           })}};
}

std::string json_text(Json json, int indent) {
  repair_strings(json);
  return json.dump(indent, ' ', true);
}

std::string json_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  Json json = analysis_json(analysis);
  // Companions come last, and are only columns here.
  const auto asked = std::ranges::count(analysis.parts, false, &Part::is_companion);
  json["parts"].erase(json["parts"].begin() + asked, json["parts"].end());
  json["tables"] = Json::array();
  for (const Join& join : analysis.joins) {
    if (join.split || join.functions) json["tables"].push_back(table_json(join.main_table()));
  }
  for (const Join& join : analysis.joins) {
    if (!join.data) continue;
    Json table = table_json(join.data->objects);
    size_t row = 0;
    for (const ObjectSummary& object : summarize_objects(join, &analysis.sources))
      table["rows"][row++].update(object_json(object));
    json["data"].push_back(std::move(table));
  }
  if (std::ranges::any_of(analysis.parts, can_show_sharing))
    json["sharing"] = sharing_json(shared_lines(analysis.parts));
  return json_text(std::move(json), 1) + "\n";
}

}  // namespace pskit::psprocess
