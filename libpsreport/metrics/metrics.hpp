// Derived metrics: formulas over a counting report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libpsreport/metrics/event_table.hpp"
#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"

namespace pskit {

struct MetricValue {
  Metric metric;
  std::optional<double> value;
  std::string obstacle;      // why there is no value
  bool is_estimate = false;  // it rests on a multiplexed count
};

// Reads a <ps_hwpc_metric>, and checks the syntax of its formula.
Metric read_metric(const XmlNode& node);

// The metrics that are known beside a report's own.
class MetricLibrary {
 public:
  // `chosen` are the user's; the standard ones come from share/xml/data/metrics.xml.
  explicit MetricLibrary(std::vector<Metric> chosen = {});

  const EventTable& events() const { return events_; }
  // The chosen metrics and the report's own, each with a value or the reason for none, then every
  // standard metric whose inputs the report has. `report` must hold counts.
  std::vector<MetricValue> evaluate(const Report& report) const;

 private:
  EventTable events_;
  std::vector<Metric> chosen_;
  std::vector<Metric> standard_;
};

}  // namespace pskit
