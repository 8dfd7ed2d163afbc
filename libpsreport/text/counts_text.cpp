#include "libpsreport/text/counts_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/escape.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

constexpr size_t kWidth = 92;

// "label ......... value", ending at the right margin where it fits.
std::string dotted(const std::string& label, const std::string& value) {
  const auto starts_character = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
  };
  const size_t used =
      static_cast<size_t>(std::ranges::count_if(label, starts_character)) + value.size() + 2;
  return fmt::format("{} {} {}", label, std::string(std::max(kWidth, used + 2) - used, '.'), value);
}

}  // namespace

std::string heading(const std::string& title) {
  return fmt::format("{}\n{}\n", title, std::string(kWidth, '='));
}

std::string description_of(const Event& event, const EventTable& table) {
  const PresetInfo* preset = event.description.empty() ? table.find(event.name) : nullptr;
  return preset != nullptr ? preset->description : event.description;
}

std::string plain_name_of(const Event& event, const EventTable& table) {
  constexpr size_t kLongest = 40;
  const std::string& name = event.name;
  if (name == "ITIMER_REAL") return "wall-clock time";
  if (name == "ITIMER_VIRTUAL") return "user CPU time";
  if (name == "task-clock" || name == "cpu-clock" || name == "ITIMER_PROF") return "CPU time";
  if (name.size() > 2 && name.substr(2) == "-demand-misses")
    return fmt::format("level {} demand misses", name[1]);
  std::string text = description_of(event, table);
  if (text.size() < 2 || text.size() > kLongest || text.find_first_of(".,:;(") != std::string::npos)
    return name;
  const bool is_abbreviation = to_lower(text.substr(1, 1)) != text.substr(1, 1) || text[1] <= '9';
  return is_abbreviation ? text : to_lower(text.substr(0, 1)) + text.substr(1);
}

std::string remark_on(const Count& count, const Method& method) {
  if (method.is_simulated()) return "  (simulated)";
  if (!count.is_estimate()) return "";
  return fmt::format("  (estimate; measured {:.1f}% of the time)", 100 * count.measured_fraction);
}

std::string label_of(const Metric& metric) {
  return metric.description.empty() ? metric.name
                                    : fmt::format("{} [{}]", metric.description, metric.name);
}

std::vector<EventRow> event_rows(const Report& report) {
  std::vector<EventRow> rows;
  for (const EventCount& entry : report.counts()->events) rows.push_back({entry.event, &entry});
  std::vector<Caveat> missing = report.caveats.of_kind(CaveatKind::kUnavailable);
  const auto index_of = [](const Caveat& caveat) {
    return caveat.place > 0 ? caveat.place - 1 : SIZE_MAX;
  };
  std::ranges::stable_sort(missing, {}, index_of);
  for (const Caveat& caveat : missing) {
    // In a sum, one event can be unavailable for several reasons.
    if (std::ranges::any_of(rows,
                            [&](const EventRow& row) { return row.event.name == caveat.event; }))
      continue;
    Event event;
    event.name = caveat.event;
    const auto index = static_cast<ptrdiff_t>(std::min(index_of(caveat), rows.size()));
    rows.insert(rows.begin() + index, {event, nullptr, caveat.place > 0});
  }
  return rows;
}

std::string events_text(const Report& report, const EventTable& table) {
  constexpr size_t kLongestDescription = 120;
  std::string text = heading(
      fmt::format("{:<{}}Counter Value", "Index Event              Description", kWidth - 13));
  // Scripts read the exact count from the end of the line, so a time is spelt out before it.
  const auto row = [&](const std::string& index, const Event& event, const EventCount* measured) {
    const bool is_time = measured != nullptr && event.nanoseconds_per_unit() > 0;
    return dotted(
        fmt::format("{:>5} {:<18} {}{}", index, printable(event.name),
                    printable(description_of(event, table).substr(0, kLongestDescription)),
                    is_time ? " (" + amount_of(event, measured->count.value) + ")" : ""),
        measured != nullptr ? with_commas(measured->count.value) : "unavailable");
  };
  size_t index = 0;
  for (const auto& [event, measured, has_place] : event_rows(report)) {
    text += row(has_place ? std::to_string(++index) : "-", event, measured);
    if (measured != nullptr) {
      text += remark_on(measured->count, report.method) +
              (measured->engine == EngineKind::kTimer ? "  (from getrusage)" : "");
    }
    text += "\n";
  }
  return text;
}

std::string metrics_text(const std::vector<MetricValue>& metrics) {
  if (metrics.empty()) return "";
  std::string text = heading("Statistics");
  for (const MetricValue& entry : metrics) {
    text += dotted(printable(label_of(*entry.metric)),
                   entry.value ? fmt::format("{:.3f}", *entry.value) : "unavailable");
    text += !entry.value        ? fmt::format("  ({})\n", printable(entry.obstacle))
            : entry.is_estimate ? "  (estimate)\n"
                                : "\n";
  }
  return text;
}

}  // namespace pskit
