#include "psprocess/views/data_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "libpsreport/text/counts_text.hpp"
#include "psprocess/names/short_name.hpp"
#include "psprocess/views/text_table.hpp"
#include "psprocess/views/value_columns.hpp"

namespace pskit::psprocess {
namespace {

constexpr size_t kWidestObject = 56;

std::string place_text(const Place& place, const Style& style) {
  std::string function = style.function(function_or_module(place));
  if (place.line == 0) return function;
  return fmt::format("{}  {}:{}", function, printable(base_name(place.file)), place.line);
}

// In a pipe, only its source is ever cut.
std::string object_text(const ObjectSummary& object, size_t width, const Style& style) {
  std::string name = printable(object.row.labels->data);
  if (style.columns && name.size() + 9 > width) {
    if (object.kind == DataKind::kGlobal) name = ShortName(name).forms.front();
    name = shortened(name, std::max<size_t>(width, 33) - 9);
  }
  if (object.kind == DataKind::kGlobal) return name + " (global)";
  if (object.kind == DataKind::kMappedFile) return name + " (file)";
  if (object.kind != DataKind::kHeap) return name;
  std::string site = "heap, " + name;
  if (object.source.empty() || (style.columns && site.size() + 12 > width)) return site;
  return clipped(site + "  " + printable(object.source),
                 {std::max(width, site.size() + 12), std::nullopt});
}

}  // namespace

std::string data_text(const std::vector<ObjectSummary>& objects, const Table& table,
                      const Style& style) {
  constexpr size_t kSizeAndLine = 34;
  const ValueColumns values(table.columns, table.totals);
  const size_t taken = values.names().size() + kSizeAndLine;
  const size_t room =
      std::min(std::max(style.columns.value_or(SIZE_MAX), taken) - taken, kWidestObject);
  std::vector<const ObjectSummary*> shown;
  size_t width = 0;
  for (const ObjectSummary& object : objects) {
    if (!style.shows_row(shown.size(), Table::highest_share(object.row.samples, table.totals)))
      continue;
    shown.push_back(&object);
    width = std::max(width, std::min(object_text(object, room, style).size(), kWidestObject));
  }
  const auto labels = [&](const std::string& size, const std::string& data, const std::string& by) {
    return fmt::format("{:>10}  {:<{}}  {}", size, data, width, by);
  };
  std::string text = heading("Data") + values.names().substr(0, values.names().size() - 2) + "\n";
  text += clipped(values.origins() + labels("Size", "Data", "Touched most by"), style) + "\n";
  for (const ObjectSummary* object : shown) {
    const Place& toucher = object->hottest_line;
    const std::string start =
        values.cells(object->row.samples) +
        labels(object_size_text(*object), object_text(*object, room, style), "");
    const std::string whole = start + place_text(toucher, style);
    const bool fits = whole.size() <= style.columns.value_or(SIZE_MAX) || toucher.line == 0;
    text +=
        (fits ? whole
              : start + fmt::format("{}:{}", printable(base_name(toucher.file)), toucher.line)) +
        "\n";
  }
  if (shown.size() < objects.size()) text += rows_left_out(objects.size() - shown.size()) + "\n";
  return text;
}

std::string sharing_text(const std::vector<SharedLine>& lines, const Style& style) {
  constexpr size_t kLinesOnTerminal = 5;
  if (lines.empty())
    return paragraphs("Sharing", {"No cache line was sampled while threads wrote it by turns."},
                      style);
  std::vector<std::string> texts;
  for (const SharedLine& line : lines) {
    if (!style.shows_row(texts.size(), line.percent, kLinesOnTerminal)) break;
    TextTable table(
        fmt::format("{} sharing of {}: {} threads, {:.2f}% of the samples",
                    line.is_true ? "True" : "False", line.data, line.threads, line.percent),
        {"Samples", "Thread", "Bytes", "Data", "Written by"});
    for (const LineWrite& write : line.writes) {
      table.add({with_commas(write.samples), fmt::format("{}.{}", line.pid, write.thread),
                 fmt::format("{}-{}", write.offset, write.offset + write.bytes - 1), write.data,
                 place_text(write.place, style)});
    }
    texts.push_back(table.text(style));
  }
  if (texts.size() < lines.size())
    texts.push_back(rows_left_out(lines.size() - texts.size()) + "\n");
  texts.push_back(paragraphs(
      "Reading the Tables",
      {"Each table is one cache line of 64 bytes, and Bytes are counted from its start.",
       "In false sharing, the threads were seen to write different bytes: pad their data apart, to "
       "64 bytes. In true sharing they write the same bytes: give each its own copy."},
      style));
  return join(texts, "\n");
}

}  // namespace pskit::psprocess
