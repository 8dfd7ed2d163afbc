#include "psprocess/views/comparison_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/lists.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/analysis/numbers.hpp"
#include "psprocess/views/text_table.hpp"

namespace pskit::psprocess {
namespace {

// Of all the cost. A change as large as this is shown, however cheap its function is.
constexpr double kTellingShare = 0.01;

TextTable change_table(const std::string& title, const std::string& label) {
  return {title, {"Before", "After", "Change", "95% interval", "Verdict", label}};
}

std::string interval_text(const std::optional<Interval>& interval) {
  return interval ? fmt::format("{} to {}", change_text(interval->low), change_text(interval->high))
                  : "-";
}

// More of an event is worse. Of a metric, that depends.
Color color_of(const Quantity& quantity, Verdict verdict) {
  if (verdict != Verdict::kHigher && verdict != Verdict::kLower) return Color::kPlain;
  return quantity.is_metric            ? Color::kStrong
         : verdict == Verdict::kHigher ? Color::kHot
                                       : Color::kGood;
}

void add_change(TextTable& table, const Change& change, const std::string& label,
                const Style& style) {
  table.add({amount_text(change.before, change.quantity, style),
             amount_text(change.after, change.quantity, style), change_text(change.relative()),
             interval_text(change.relative_interval()), std::string(change.reading()), label},
            color_of(change.quantity, change.verdict));
}

std::string runs_text(const ProgramComparison& program) {
  return fmt::format("{}: {} before, {} after", program.program,
                     counted(program.runs_before, "run"), program.runs_after);
}

// In a suite, a program's own tables hold only what changed inside it.
std::vector<std::string> program_tables(const ProgramComparison& program, bool is_in_suite,
                                        const Style& style) {
  std::map<std::pair<Quantity::Scope, std::string>, double> costs;
  for (const Change& change : program.changes) {
    if (change.quantity.is_share()) costs[change.quantity.whole()] += change.before + change.after;
  }
  std::vector<std::string> texts;
  for (auto change = program.changes.begin(); change != program.changes.end();) {
    const std::string title = table_title(change->quantity);
    TextTable table = change_table(fmt::format("{} ({})", title, runs_text(program)), "Name");
    for (; change != program.changes.end() && table_title(change->quantity) == title; ++change) {
      const Quantity& quantity = change->quantity;
      if (is_in_suite && quantity.scope == Quantity::Scope::kRun) continue;
      const bool is_minor = quantity.is_share() &&
                            !style.shows_row(table.size(), 100 * (change->before + change->after) /
                                                               costs[quantity.whole()]);
      // In a simulation, even one miss more is significant.
      const bool is_telling = change->is_significant() &&
                              (!is_minor || std::abs(change->after - change->before) >=
                                                kTellingShare * costs[quantity.whole()] / 2);
      if (!is_telling && (is_minor || (is_in_suite && style.least_percent != 0.0))) {
        table.leave_out_row();
      } else {
        add_change(table, *change, row_label(quantity, style), style);
      }
    }
    if (table.size() > 0) texts.push_back(table.text(style));
  }
  return texts;
}

std::vector<std::string> suite_tables(const Comparison& comparison, const Style& style) {
  std::map<Quantity, TextTable> tables;
  for (const ProgramComparison& program : comparison.programs) {
    for (const Change& change : program.changes) {
      if (change.quantity.scope != Quantity::Scope::kRun) continue;
      add_change(tables.try_emplace(change.quantity, change_table(change.quantity.name, "Program"))
                     .first->second,
                 change, program.program, style);
    }
  }
  for (const GeometricMean& mean : comparison.means) {
    tables.at(mean.quantity)
        .add({"", "", change_text(mean.relative), interval_text(mean.interval),
              std::string(name_of(mean.verdict)), "Geometric mean"},
             color_of(mean.quantity, mean.verdict));
  }
  std::vector<std::string> texts;
  texts.reserve(tables.size());
  for (const auto& [quantity, table] : tables) texts.push_back(table.text(style));
  return texts;
}

}  // namespace

std::vector<std::string> comparison_text(const Comparison& comparison, const Style& style) {
  const bool is_suite = comparison.programs.size() > 1;
  std::vector<std::string> texts = {paragraphs("Comparison", comparison.notes, style)};
  if (is_suite) append(texts, suite_tables(comparison, style));
  for (const ProgramComparison& program : comparison.programs)
    append(texts, program_tables(program, is_suite, style));
  return texts;
}

std::string budget_text(const std::vector<Finding>& findings, const Style& style) {
  if (findings.empty()) return "";
  std::string text = heading("Budget");
  for (const auto& [outcome, finding] : findings) {
    const std::string word = outcome == Outcome::kKept ? "kept" : to_upper(name_of(outcome));
    const Color color = outcome == Outcome::kBroken      ? Color::kHot
                        : outcome == Outcome::kUndecided ? Color::kWarm
                                                         : Color::kPlain;
    text += colored(fmt::format("{:<7} {}", word, printable(finding)), color, style) + "\n";
  }
  return text;
}

}  // namespace pskit::psprocess
