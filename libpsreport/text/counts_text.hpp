// A counting report's events and metrics as text, for psprocess and for psrun.
#pragma once

#include <string>
#include <vector>

#include "libpsreport/metrics/event_table.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "libpsreport/model/report.hpp"

namespace pskit {

// The title over a rule of '='.
std::string heading(const std::string& title);

// The report's own description of the event, else the table's.
std::string description_of(const Event& event, const EventTable& table);

// For the middle of a sentence: "CPU time", "level 2 cache misses", or else the event's name.
std::string plain_name_of(const Event& event, const EventTable& table);

// What must follow a count that was not simply measured.
std::string remark_on(const Count& count, const Method& method);
std::string label_of(const Metric& metric);

// An event that was asked for. One that was not measured keeps its place, since scripts read rows
// by position.
struct EventRow {
  Event event;
  const EventCount* measured = nullptr;
  bool has_place = true;  // else its report did not keep it, and it comes last
};
std::vector<EventRow> event_rows(const Report& report);

std::string events_text(const Report& report, const EventTable& table);
// Empty where there are none.
std::string metrics_text(const std::vector<MetricValue>& metrics);

}  // namespace pskit
