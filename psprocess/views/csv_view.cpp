#include "psprocess/views/csv_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/escape.hpp"
#include "common/lists.hpp"
#include "common/text.hpp"
#include "libpsreport/model/caveat_text.hpp"
#include "psprocess/analysis/advice.hpp"
#include "psprocess/analysis/call_graph.hpp"
#include "psprocess/analysis/regions.hpp"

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

  Cell(const Value& value)
      : Cell(std::holds_alternative<uint64_t>(value) ? Cell(std::get<uint64_t>(value))
                                                     : Cell(as_real(value))) {}

  std::string text;
};

using Cells = std::map<std::string_view, Cell>;

class Sheet {
 public:
  explicit Sheet(std::vector<std::string> columns) : columns_(std::move(columns)) {
    Cells header;
    for (const std::string& column : columns_) header.emplace(column, column);
    add(std::move(header));
  }

  // Its cells go into every later row that lacks them.
  void share(Cells cells) { shared_ = std::move(cells); }

  void add(Cells row) {
    row.insert(shared_.begin(), shared_.end());
    for (const std::string& column : columns_) {
      if (const auto cell = row.find(column); cell != row.end()) text_ += cell->second.text;
      text_ += &column == &columns_.back() ? "\r\n" : ",";
    }
  }

  void add(const Quantity& quantity, Cells row) {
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
  Cells shared_;
  std::string text_;
};

void add_count(const std::string& event, const Count& count, const std::string& region,
               Sheet& sheet) {
  sheet.add({{"kind", "event"},
             {"name", event},
             {"region", region},
             {"value", count.value},
             {"measured_fraction", count.measured_fraction}});
}

void add_metrics(const std::vector<MetricValue>& metrics, const std::string& region, Sheet& sheet) {
  for (const MetricValue& own : metrics) {
    sheet.add({{"kind", "metric"},
               {"name", own.metric->name},
               {"region", region},
               {"value", own.value},
               {"note", own.is_estimate ? "estimate" : own.obstacle}});
  }
}

void add_figures(const Part& part, const MetricLibrary& metrics, Sheet& sheet) {
  const Report& report = part.report();
  if (part.profile() != nullptr) {
    for (const Row& row : part.table(Key::kLine).rows) {
      sheet.add({{"kind", "line"},
                 {"name", part.column().event.name},
                 {"module", row.module},
                 {"file", row.file},
                 {"function", row.function},
                 {"line", row.line},
                 {"samples", row.samples[0]},
                 {"threshold", part.column().period}});
    }
  } else {
    for (const EventCount& own : report.counts()->events)
      add_count(own.event.name, own.count, "", sheet);
    add_metrics(metrics.evaluate(report), "", sheet);
  }
  for (const Caveat& missing : report.caveats.of_kind(CaveatKind::kUnavailable))
    sheet.add({{"kind", "unavailable"}, {"name", missing.event}, {"note", missing.reason}});
  for (const RegionSum& sum : sum_regions(report, metrics)) {
    const std::string path = region_path(sum.region.path);
    sheet.add({{"kind", "calls"}, {"region", path}, {"value", sum.region.calls}});
    for (const RegionCount& own : sum.region.counts)
      add_count(own.event, own.inclusive, path, sheet);
    add_metrics(sum.metrics, path, sheet);
  }
  for (const CalledFunction& own : call_counts(report.calls)) {
    sheet.add({{"kind", "calls"},
               {"module", own.module},
               {"function", own.function},
               {"value", own.calls}});
  }
}

void add_spread(const Spread& spread, Sheet& sheet) {
  for (const SpreadRow& row : spread.rows) {
    sheet.add(row.quantity, {{"by", name_of(spread.unit)},
                             {"members", row.members},
                             {"min", row.min},
                             {"mean", row.mean},
                             {"max", row.max},
                             {"highest", spread.members[row.highest]},
                             {"imbalance", row.imbalance()}});
  }
}

Cells outcome(std::optional<double> relative, const std::optional<Interval>& interval,
              Verdict verdict) {
  Cells row = {{"change", relative}, {"verdict", name_of(verdict)}};
  if (interval) row.insert({{"low", interval->low}, {"high", interval->high}});
  return row;
}

std::string comparison_csv(const Analysis& analysis) {
  Sheet sheet(words("program kind scope place name before after change low high verdict note"));
  for (const ProgramComparison& program : analysis.comparison->programs) {
    for (const Change& change : program.changes) {
      sheet.share(
          {{"program", program.program}, {"before", change.before}, {"after", change.after}});
      sheet.add(change.quantity,
                outcome(change.relative(), change.relative_interval(), change.verdict));
    }
  }
  sheet.share({{"note", "geometric mean"}});
  for (const GeometricMean& mean : analysis.comparison->means)
    sheet.add(mean.quantity, outcome(mean.relative, mean.interval, mean.verdict));
  sheet.add_notes(analysis.comparison->notes);
  for (const Part& part : analysis.parts) sheet.add_notes(notes_on(part.report()));
  return sheet.text();
}

std::string phases_csv(const Analysis& analysis) {
  Sheet sheet(words("part kind name from to cpus_busy module function samples threshold note"));
  uint64_t number = 0;
  for (const Part& part : analysis.parts) {
    sheet.share({{"part", ++number}});
    for (const Phase& phase : part.times.value().phases) {
      Cells cells = {{"kind", "phase"},
                     {"name", part.column().event.name},
                     {"from", seconds_in(phase.span.from)},
                     {"to", seconds_in(phase.span.to)},
                     {"cpus_busy", phase.cpus_busy},
                     {"threshold", part.column().period}};
      const auto add = [&](Cells row) {
        row.insert(cells.begin(), cells.end());
        sheet.add(std::move(row));
      };
      add({{"samples", phase.samples}});
      for (const auto& [place, samples] : phase.functions)
        add({{"kind", "function"},
             {"module", place.module},
             {"function", place.function},
             {"samples", samples}});
    }
    sheet.add_notes(notes_on(part.report()));
  }
  return sheet.text();
}

// Tables that could not be joined each have columns of their own, and leave the others' empty.
std::string tables_csv(const Analysis& analysis, const Keys& by) {
  Keys keys = with_implied(by);
  if (has_key(keys, Key::kFile)) add_once(keys, Key::kModule);
  std::vector<std::string> names;
  for (const Key key : keys) names.emplace_back(name_of(key));
  std::vector<const Table*> tables;
  for (const Join& join : analysis.joins) {
    if (!join.split) continue;
    tables.push_back(&*join.split);
    for (const TableColumn& column : join.split->columns) {
      std::string name = column.name;
      for (int twin = 2; name == "note" || std::ranges::count(names, name) > 0; ++twin) {
        name = fmt::format("{} #{}", column.name, twin);
      }
      append(names, {name, name + " origin"});
    }
  }
  names.emplace_back("note");

  Sheet sheet(names);
  size_t first_name = keys.size();
  for (const Table* table : tables) {
    for (const Row& row : table->rows) {
      Cells cells;
      for (const Key key : keys) cells.emplace(name_of(key), row.text_of(key));
      size_t name = first_name;
      for (const TableColumn& column : table->columns) {
        cells.emplace(names[name++], column.value_of(row.samples));
        cells.emplace(names[name++], name_of(column.origin));
      }
      sheet.add(std::move(cells));
    }
    first_name += 2 * table->columns.size();
  }
  std::vector<std::string> notes;
  for (const Table* table : tables) append(notes, table->notes);
  for (const Part& part : analysis.parts) {
    for (const std::string& note : notes_on(part.report())) add_once(notes, note);
    for (const std::string& note : mapping_notes(part.report())) add_once(notes, note);
  }
  sheet.add_notes(notes);
  return sheet.text();
}

}  // namespace

std::string csv_view(const Analysis& analysis, const ViewOptions& options) {
  if (analysis.comparison) return comparison_csv(analysis);
  if (options.sections.timeline) return phases_csv(analysis);
  if (options.sections.is_only_a_table()) return tables_csv(analysis, options.sections.by);
  Sheet sheet(
      words(analysis.parts.front().spread
                ? "part engine kind scope place name by members min mean max highest imbalance note"
                : "part engine kind name region module file function line samples threshold value "
                  "measured_fraction note"));
  uint64_t number = 0;
  for (const Part& part : analysis.parts) {
    if (part.is_companion()) continue;  // it is a column of --by
    sheet.share({{"part", ++number}, {"engine", name_of(part.report().method.engine)}});
    if (part.spread) {
      add_spread(*part.spread, sheet);
    } else {
      add_figures(part, analysis.metrics, sheet);
    }
    sheet.add_notes(notes_on(part.report()));
    sheet.add_notes(mapping_notes(part.report()));
  }
  return sheet.text();
}

}  // namespace pskit::psprocess
