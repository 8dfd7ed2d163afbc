// Derived metrics: formulas over the events of a run, a region or a row of a table.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libpsreport/metrics/event_table.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/metrics/standard_metrics.hpp"
#include "libpsreport/model/report.hpp"
#include "libpsreport/xml/xml_node.hpp"

namespace pskit {

// Reads a <ps_hwpc_metric>, and checks the syntax of its formula.
Metric read_metric(const XmlNode& node);

// What formulas may name: events in any spelling, and the variables of formula.hpp.
struct MetricInputs {
  std::vector<std::string> names;
  std::vector<double> values;
  std::vector<bool> are_estimates;
  std::vector<std::string> definitions;  // of the events, where they are known

  void add(std::string name, double value, bool is_estimate = false, std::string definition = "");
  // The sizes of cache lines, and the clock's speed unless the numbers are simulated.
  void add_machine(const Report& report);
  // A simulation has none.
  void add_times(const Method& method, std::optional<double> wall, std::optional<double> cpu);
};

// The events, the times and the machine of a whole report.
MetricInputs inputs_of(const Report& report);

// A metric whose formula is parsed, and whose names are found among a list of inputs.
struct BoundMetric {
  Metric metric;
  Formula formula;
  std::vector<size_t> inputs{};  // the place of each of the formula's names
  std::string missing{};         // the first name that has none
  std::string mismatch{};        // why those inputs do not belong together
};

struct MetricValue {
  const Metric* metric = nullptr;  // it belongs to the library
  std::optional<double> value{};
  std::string obstacle{};    // why there is no value
  bool is_estimate = false;  // it rests on a multiplexed count
  bool is_withheld = false;  // its inputs were measured, but the value would be wrong
};

// `values` are those of the inputs that it was bound to.
MetricValue evaluate(const BoundMetric& bound, std::span<const double> values);

// The metrics that are known beside a config's own.
class MetricLibrary {
 public:
  // `chosen` are the user's; the standard ones come from share/xml/data/metrics.xml.
  explicit MetricLibrary(std::vector<Metric> chosen = {});

  const EventTable& events() const { return events_; }

  // Empty unless the event, in any spelling, is a clock of CPU time.
  std::optional<double> units_per_cpu_second(const std::string& event) const;

  // The chosen metrics and the config's `own`, then every standard one whose names are all among
  // the inputs. It is remembered, as thousands of regions or ranks ask for the same.
  const std::vector<BoundMetric>& bind(const MetricInputs& inputs,
                                       const std::vector<Metric>& own) const;
  // Each of those, with a value or the reason for none.
  std::vector<MetricValue> evaluate(const MetricInputs& inputs,
                                    const std::vector<Metric>& own) const;
  std::vector<MetricValue> evaluate(const Report& report) const {
    return evaluate(inputs_of(report), report.method.metrics);
  }

 private:
  using Request =
      std::tuple<std::vector<std::string>, std::vector<std::string>, std::vector<Metric>>;

  std::string mismatch_in(const BoundMetric& bound, const MetricInputs& inputs) const;

  EventTable events_;
  std::vector<Metric> chosen_;
  StandardMetrics standard_;
  mutable std::map<Request, std::vector<BoundMetric>, std::less<>> bindings_;
};

}  // namespace pskit
