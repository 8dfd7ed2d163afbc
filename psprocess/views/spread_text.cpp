#include "psprocess/views/spread_text.hpp"

#include <fmt/format.h>

#include <numeric>

#include "psprocess/analysis/numbers.hpp"
#include "psprocess/views/text_table.hpp"

namespace pskit::psprocess {
namespace {

// A row for each member, with the share of each category. Those with most own work come first
// where there is no room for all.
std::string categories_text(const Spread& spread, const Style& style) {
  std::vector<const SpreadRow*> categories;
  std::vector<std::string> header;
  for (size_t i = 1; i < kCategoryNames.size(); ++i) {
    for (const SpreadRow& row : spread.rows) {
      if (row.quantity.scope != Quantity::Scope::kCategory ||
          row.quantity.place != kCategoryNames[i])
        continue;
      categories.push_back(&row);
      header.push_back(row.quantity.place);
    }
  }
  if (categories.empty()) return "";
  const std::string unit(name_of(spread.unit));
  header.insert(header.end(), {"Total", to_upper(unit.substr(0, 1)) + unit.substr(1)});
  TextTable table(
      fmt::format("Categories of Each {}: {}", header.back(), categories[0]->quantity.name),
      header);
  std::vector<size_t> order(spread.members.size());
  std::iota(order.begin(), order.end(), 0);
  if (style.columns && order.size() > style.most_rows)
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t i) { return categories[0]->values[i]; });
  for (const size_t member : order) {
    if (!style.shows_row(table.size(), 100)) {
      table.leave_out_row();
      continue;
    }
    double total = 0;
    for (const SpreadRow* row : categories) total += row->values[member];
    std::vector<std::string> cells;
    cells.reserve(header.size());
    for (const SpreadRow* row : categories)
      cells.push_back(fmt::format("{:.1f}%", total > 0 ? 100 * row->values[member] / total : 0));
    cells.insert(cells.end(),
                 {amount_text(total, categories[0]->quantity, style), spread.members[member]});
    table.add(std::move(cells));
  }
  return table.text(style);
}

}  // namespace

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
      const auto number = [&](double value) { return amount_text(value, quantity, style); };
      table.add({number(row->min), number(row->mean), number(row->max),
                 fmt::format("{:.1f}%", 100 * row->imbalance()), spread.members[row->highest],
                 row_label(quantity, style) + (row->members < spread.members.size()
                                                   ? fmt::format(" (in {} only)", row->members)
                                                   : "")});
    }
    texts.push_back(table.text(style));
  }
  texts.push_back(categories_text(spread, style));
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
