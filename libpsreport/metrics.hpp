// Derived metrics: formulas over a counting report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsreport/event_table.hpp"
#include "libpsreport/report.hpp"
#include "libpsreport/xml_node.hpp"

namespace pskit {

struct MetricValue {
  Metric metric;
  std::optional<double> value;
  std::string obstacle;      // why there is no value
  bool is_estimate = false;  // it rests on a multiplexed count
};

// Reads a <ps_hwpc_metric>, and checks the syntax of its formula.
Metric read_metric(const XmlNode& node);

// Those of share/xml/data/metrics.xml.
std::vector<Metric> load_standard_metrics();

// The report's own metrics, with a value or the reason for none, then every standard metric whose
// inputs the report has. `report` must hold counts.
std::vector<MetricValue> evaluate_metrics(const Report& report, const std::vector<Metric>& standard,
                                          const EventTable& events);

}  // namespace pskit
