#include "psprocess/views/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/views/row_labels.hpp"

namespace pskit::psprocess {
namespace {

// As "{:>7.2f}%" gives it, but several times sooner. It is from 0 to 100.
void append_percent(double value, std::string& text) {
  const double scaled = 100 * value;
  auto hundredths = static_cast<unsigned>(std::lrint(scaled));
  // Scaling rounds too, which could tip a value that is nearly halfway.
  if (std::abs(scaled - hundredths) > 0.499) {
    text += fmt::format(" {:>7.2f}%", value);
    return;
  }
  std::string own = "    0.00%";
  for (const size_t at : {7U, 6U, 4U, 3U, 2U}) {
    if (hundredths > 0) own[at] = static_cast<char>('0' + hundredths % 10);
    hundredths /= 10;
  }
  text += own;
}

}  // namespace

std::string profile_table(std::span<const Row> rows, Key key, Origin origin,
                          const std::string& title_suffix, const Style& style) {
  uint64_t total = 0;
  size_t bytes = 0;
  for (const Row& row : rows) {
    total += row.samples[0];
    bytes += row.file.size() + row.function.size() + 48;
  }
  const RowLabels labels(rows, style);
  const size_t digits = digits_for(total);
  const size_t label_width = style.columns.value_or(SIZE_MAX) - digits - 20;
  const std::string_view title = RowLabels::title_of(key);

  std::string text =
      heading(fmt::format("{} Summary{}", title, title_suffix)) +
      fmt::format("{:>{}}   Self %  Total %  {}\n", samples_title(origin), digits, title);
  text.reserve(text.size() + bytes);
  uint64_t so_far = 0;
  // In a long table, most rows have the same samples as the one before.
  std::optional<uint64_t> last_samples;
  std::string own_figures;
  const auto add_row = [&](uint64_t samples, const std::string& label) {
    so_far += samples;
    if (std::exchange(last_samples, samples) != samples) {
      own_figures = fmt::format("{:>{}}", samples, digits);
      append_percent(percent(samples, total), own_figures);
    }
    append_percent(percent(so_far, total), text.append(own_figures));
    text.append("  ").append(label).push_back('\n');
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i + 1 < rows.size() && !style.shows_row(i, percent(rows[i].samples[0], total))) {
      add_row(total - so_far, rows_left_out(rows.size() - i));
      break;
    }
    add_row(rows[i].samples[0], labels.text_of(rows[i], key, label_width));
  }
  return text;
}

std::vector<std::string> profile_tables(const Part& part, const Keys& keys, const Style& style) {
  std::vector<std::string> tables;
  if (part.samples() == 0) return tables;
  for (const Key key : keys) {
    Style own = style;
    // There are few modules and files that matter.
    if (key < Key::kFunction && style.most_rows < Style().most_rows)
      own.most_rows = style.most_rows / 2 - 1;
    tables.push_back(profile_table(part.table(key).rows, key, part.column().origin, "", own));
  }
  return tables;
}

}  // namespace pskit::psprocess
