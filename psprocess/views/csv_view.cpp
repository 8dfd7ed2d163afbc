#include "psprocess/views/csv_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveats.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"
#include "psprocess/analysis/rollup.hpp"

namespace pskit::psprocess {
namespace {

struct Cell {
  Cell(std::string_view words) {
    text = printable(words);
    // A spreadsheet would run it as a formula.
    if (!trim(text).empty() && contains("=+-@", trim(text).substr(0, 1))) text.insert(0, 1, '\'');
    if (text.find_first_of(",;\"") != std::string::npos)
      text = '"' + join(split(text, '"'), "\"\"") + '"';
  }
  Cell(const std::string& words) : Cell(std::string_view(words)) {}
  Cell(const char* words) : Cell(std::string_view(words)) {}
  Cell(uint64_t number) : text(std::to_string(number)) {}
  Cell(double number) : text(fmt::format("{}", number)) {}
  template <typename Number>
  Cell(const std::optional<Number>& number) : Cell(number ? Cell(*number) : Cell("")) {}

  std::string text;
};

using Row = std::map<std::string_view, Cell>;

class Table {
 public:
  explicit Table(std::string_view columns)
      : columns_(words(columns)), text_(join(columns_, ",") + "\r\n") {}

  // Its cells go into every later row that lacks them.
  void share(Row cells) { shared_ = std::move(cells); }

  void add(Row row) {
    row.insert(shared_.begin(), shared_.end());
    for (const std::string& column : columns_) {
      if (const auto cell = row.find(column); cell != row.end()) text_ += cell->second.text;
      text_ += &column == &columns_.back() ? "\r\n" : ",";
    }
  }

  void add(const Quantity& quantity, Row row) {
    row.insert(
        {{"scope", name_of(quantity.scope)}, {"place", quantity.place}, {"name", quantity.name}});
    row.insert({"kind", quantity.is_metric ? "metric" : "event"});
    add(std::move(row));
  }

  void add_notes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) add({{"kind", "note"}, {"note", note}});
  }

  const std::string& text() const { return text_; }

 private:
  std::vector<std::string> columns_;
  Row shared_;
  std::string text_;
};

void add_counts(const Report& report, const std::string& region, const MetricLibrary& metrics,
                Table& table) {
  for (const auto& [event, count, engine] : std::get<Counts>(report.data).events) {
    table.add({{"kind", "event"},
               {"name", event.name},
               {"region", region},
               {"value", count.value},
               {"measured_fraction", count.measured_fraction}});
  }
  for (const MetricValue& own : metrics.evaluate(report)) {
    table.add({{"kind", "metric"},
               {"name", own.metric.name},
               {"region", region},
               {"value", own.value},
               {"note", own.is_estimate ? "estimate" : own.obstacle}});
  }
}

void add_figures(const Part& part, const MetricLibrary& metrics, Table& table) {
  const Report& report = part.report();
  if (const Profile* profile = part.profile()) {
    for (const SourceLine& row : roll_up(profile->source.value().lines, Level::kLine)) {
      table.add({{"kind", "line"},
                 {"name", profile->event.name},
                 {"module", row.module},
                 {"file", row.file},
                 {"function", row.function},
                 {"line", row.line},
                 {"samples", row.samples},
                 {"threshold", profile->threshold}});
    }
  } else {
    add_counts(report, "", metrics, table);
  }
  for (const Unavailable& missing : report.method.unavailable)
    table.add({{"kind", "unavailable"}, {"name", missing.event}, {"note", missing.reason}});
  for (const auto& [region, threads] : sum_regions(report.regions)) {
    table.add({{"kind", "calls"}, {"region", region_path(region.path)}, {"value", region.calls}});
    add_counts(report_of_region(report, region, false), region_path(region.path), metrics, table);
  }
  for (const CalledFunction& own : call_counts(report.calls)) {
    table.add({{"kind", "calls"},
               {"module", own.module},
               {"function", own.function},
               {"value", own.calls}});
  }
}

void add_spread(const Spread& spread, Table& table) {
  for (const SpreadRow& row : spread.rows) {
    table.add(row.quantity, {{"by", name_of(spread.unit)},
                             {"members", row.members},
                             {"min", row.min},
                             {"mean", row.mean},
                             {"max", row.max},
                             {"highest", spread.members[row.highest]},
                             {"imbalance", row.imbalance()}});
  }
}

Row outcome(std::optional<double> relative, const std::optional<Interval>& interval,
            Verdict verdict) {
  Row row = {{"change", relative}, {"verdict", name_of(verdict)}};
  if (interval) row.insert({{"low", interval->low}, {"high", interval->high}});
  return row;
}

std::string comparison_csv(const Analysis& analysis) {
  Table table("program kind scope place name before after change low high verdict note");
  for (const ProgramComparison& program : analysis.comparison->programs) {
    for (const Change& change : program.changes) {
      table.share(
          {{"program", program.program}, {"before", change.before}, {"after", change.after}});
      table.add(change.quantity,
                outcome(change.relative(), change.relative_interval(), change.verdict));
    }
  }
  table.share({{"note", "geometric mean"}});
  for (const GeometricMean& mean : analysis.comparison->means)
    table.add(mean.quantity, outcome(mean.relative, mean.interval, mean.verdict));
  table.add_notes(analysis.comparison->notes);
  for (const Part& part : analysis.parts) table.add_notes(caveats_of(part.report()));
  return table.text();
}

}  // namespace

std::string csv_view(const Analysis& analysis, const ViewOptions& /*options*/) {
  if (analysis.comparison) return comparison_csv(analysis);
  Table table(
      analysis.parts.front().spread
          ? "part engine kind scope place name by members min mean max highest imbalance note"
          : "part engine kind name region module file function line samples threshold value "
            "measured_fraction note");
  uint64_t number = 0;
  for (const Part& part : analysis.parts) {
    table.share({{"part", ++number}, {"engine", part.report().method.engine}});
    if (part.spread) {
      add_spread(*part.spread, table);
    } else {
      add_figures(part, analysis.metrics, table);
    }
    table.add_notes(caveats_of(part.report()));
    table.add_notes(mapping_notes(part.report()));
  }
  return table.text();
}

}  // namespace pskit::psprocess
