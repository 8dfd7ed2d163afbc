#include "psprocess/views/table_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/escape.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/views/row_labels.hpp"
#include "psprocess/views/value_columns.hpp"

namespace pskit::psprocess {
namespace {

// By the highest share of any event, so that what is hot in the last column alone is kept too.
std::vector<bool> rows_to_show(const Table& table, const Style& style) {
  std::vector<double> shares;
  shares.reserve(table.rows.size());
  for (const Row& row : table.rows)
    shares.push_back(Table::highest_share(row.samples, table.totals));
  std::vector<size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return shares[i]; });
  std::vector<bool> is_shown(order.size(), true);
  size_t count = 0;
  while (count < order.size() && style.shows_row(count, shares[order[count]])) ++count;
  // A last row of "1 more" would save nothing.
  for (size_t i = count; count + 1 < order.size() && i < order.size(); ++i)
    is_shown[order[i]] = false;
  return is_shown;
}

// A line for each row of labels, which fits in `room` where that can be.
std::vector<std::string> label_lines(const Table& table, const std::vector<const Row*>& rows,
                                     size_t room, const Style& style) {
  constexpr size_t kNarrowest = 32;
  // One long name must not push all the other rows' next label out of sight.
  constexpr size_t kWidestPadding = 60;
  const RowLabels labels(table.rows, style);
  std::vector<std::string> lines(rows.size() + 1);
  for (size_t i = 0; i < table.keys.size(); ++i) {
    const Key key = table.keys[i];
    const size_t keys_left = table.keys.size() - i;
    std::vector<std::string> texts = {std::string(RowLabels::title_of(key))};
    size_t width = texts.front().size();
    for (const Row* row : rows) {
      texts.push_back(labels.text_of(*row, key, std::max(room / keys_left, kNarrowest)));
      width = std::max(width, std::min(texts.back().size(), kWidestPadding));
    }
    for (size_t line = 0; line < lines.size(); ++line) {
      lines[line] += keys_left == 1 ? texts[line] : fmt::format("{:<{}}  ", texts[line], width);
    }
    room -= std::min(room, width + 2);
  }
  return lines;
}

}  // namespace

std::string table_text(const Table& table, const Style& style) {
  const std::vector<bool> is_shown = rows_to_show(table, style);
  std::vector<const Row*> rows;
  std::vector<uint64_t> left_out = table.totals;
  for (size_t i = 0; i < is_shown.size(); ++i) {
    if (!is_shown[i]) continue;
    rows.push_back(&table.rows[i]);
    for (size_t event = 0; event < left_out.size(); ++event) {
      if (left_out[event] != kNotMeasured) left_out[event] -= table.rows[i].samples[event];
    }
  }
  const ValueColumns values(table.columns, table.totals);
  const size_t columns = style.columns.value_or(SIZE_MAX);
  const std::vector<std::string> labels =
      label_lines(table, rows, columns - std::min(columns, values.names().size()), style);

  std::vector<std::string> keys;
  for (const Key key : table.keys) keys.emplace_back(name_of(key));
  std::string text = heading("Events by " + join(keys, ", "));
  text += values.names().substr(0, values.names().size() - 2) + "\n";
  text += values.origins() + labels.front() + "\n";
  for (size_t i = 0; i < rows.size(); ++i) {
    text += values.cells(rows[i]->samples) + labels[i + 1] + "\n";
  }
  if (rows.size() < table.rows.size()) {
    text += values.cells(left_out) + rows_left_out(table.rows.size() - rows.size()) + "\n";
  }
  return text;
}

}  // namespace pskit::psprocess
