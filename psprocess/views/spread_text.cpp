#include "psprocess/views/spread_text.hpp"

#include <fmt/format.h>

#include "psprocess/analysis/numbers.hpp"
#include "psprocess/views/text_table.hpp"

namespace pskit::psprocess {

std::vector<std::string> spread_text(const Spread& spread, const Style& style) {
  const std::string unit(name_of(spread.unit));
  std::map<std::pair<Quantity::Scope, std::string>, double> costs;
  for (const SpreadRow& row : spread.rows) {
    if (row.quantity.is_share()) costs[row.quantity.whole()] += row.mean;
  }

  std::vector<std::string> texts;
  for (auto row = spread.rows.begin(); row != spread.rows.end();) {
    const std::string title = table_title(row->quantity);
    TextTable table(fmt::format("{}, by {} ({})", title, unit, with_commas(spread.members.size())),
                    {"Min", "Mean", "Max", "Imbalance", "Highest " + unit, "Name"});
    for (; row != spread.rows.end() && table_title(row->quantity) == title; ++row) {
      const Quantity& quantity = row->quantity;
      if (quantity.is_share() &&
          !style.shows_row(table.size(), 100 * row->mean / costs[quantity.whole()])) {
        table.leave_out_row();
        continue;
      }
      const auto number = [&](double value) { return number_text(value, quantity.is_metric); };
      table.add({number(row->min), number(row->mean), number(row->max),
                 fmt::format("{:.1f}%", 100 * row->imbalance()), spread.members[row->highest],
                 row_label(quantity) + (row->members < spread.members.size()
                                            ? fmt::format(" (in {} only)", row->members)
                                            : "")});
    }
    texts.push_back(table.text(style));
  }
  std::vector<std::string> notes = {
      "Imbalance is how far the highest lies above the mean. A function's cost is its samples "
      "times the period."};
  if (spread.members.size() == 1 && spread.unit != Key::kRank) {
    notes.push_back(
        fmt::format("The reports show one {}; counts are kept apart only with `psrun {}`.", unit,
                    spread.unit == Key::kThread ? "-p" : "-f"));
  }
  texts.push_back(paragraphs("Reading the Tables", notes, style));
  return texts;
}

}  // namespace pskit::psprocess
