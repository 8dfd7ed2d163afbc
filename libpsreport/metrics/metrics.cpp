#include "libpsreport/metrics/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/environment.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {
namespace {

struct Input {
  double value;
  bool is_estimate = false;
};

// Everything that a formula may name, by EventTable::key_of.
using Inputs = std::map<std::string, Input>;

Inputs inputs_of(const Report& report, const EventTable& events) {
  Inputs inputs;
  const Execution& execution = report.execution;
  const auto& counts = std::get<Counts>(report.data);
  // PerfSuite marks the whole report as multiplexed; ours mark each event.
  const bool all_estimates = counts.multiplexed && report.method.engine.empty();
  for (const EventCount& entry : counts.events) {
    inputs.emplace(
        events.key_of(entry.event.name),
        Input{static_cast<double>(entry.count.value), all_estimates || entry.count.is_estimate()});
  }
  for (const Cache& cache : execution.machine.caches) {
    if (cache.line_bytes == 0 || &cache != execution.machine.data_cache(cache.level)) continue;
    inputs.emplace(fmt::format("L{}CACHELINE", cache.level),
                   Input{static_cast<double>(cache.line_bytes)});
  }
  if (report.method.is_simulated()) return inputs;
  if (execution.machine.mhz) inputs.emplace("MHZ", Input{*execution.machine.mhz});
  if (execution.wall_seconds) inputs.emplace("WALLSECS", Input{*execution.wall_seconds});
  if (execution.cpu_seconds) inputs.emplace("CPUSECS", Input{execution.cpu_seconds->total()});
  return inputs;
}

std::optional<std::string> missing_input(const Formula& formula, const Inputs& inputs,
                                         const EventTable& events) {
  for (const std::string& name : formula.names()) {
    if (!inputs.contains(events.key_of(name))) return name;
  }
  return std::nullopt;
}

MetricValue value_of(const Metric& metric, const Inputs& inputs, const EventTable& events) {
  MetricValue result{metric, std::nullopt, "", false};
  const Formula formula(metric.formula);
  if (const auto missing = missing_input(formula, inputs, events)) {
    result.obstacle = *missing + " was not measured";
    return result;
  }
  const auto value = formula.evaluate([&](const std::string& name) {
    const Input& input = inputs.at(events.key_of(name));
    result.is_estimate = result.is_estimate || input.is_estimate;
    return input.value;
  });
  if (value && std::isfinite(*value)) {
    result.value = value;
  } else {
    result.obstacle = value ? "the result is too large" : "a divisor is zero";
  }
  return result;
}

}  // namespace

Metric read_metric(const XmlNode& node) {
  Metric metric{
      std::string(trim(node.required_attribute("name"))),
      join(words(node.attribute("description").value_or(node.child_text("description"))), " "),
      join(words(node.required_attribute("formula")), " ")};
  if (metric.name.empty()) node.reject("the metric's name is empty");
  try {
    [[maybe_unused]] const Formula parsed(metric.formula);
  } catch (const Error& error) {
    node.reject("{}", error.what());
  }
  return metric;
}

MetricLibrary::MetricLibrary(std::vector<Metric> chosen)
    : events_(EventTable::load_installed()), chosen_(std::move(chosen)) {
  const std::string path = installed_xml("data/metrics.xml");
  const XmlNode root = parse_typed_xml_file(path);
  for (const XmlNode& node : root.children) standard_.push_back(read_metric(node));
}

std::vector<MetricValue> MetricLibrary::evaluate(const Report& report) const {
  const Inputs inputs = inputs_of(report, events_);
  std::vector<MetricValue> values;
  for (const auto* metrics : {&chosen_, &std::get<Counts>(report.data).metrics, &standard_}) {
    for (const Metric& metric : *metrics) {
      // A name may have several formulas; the first is used, or of the standard ones, the first
      // that the report allows.
      const bool is_taken = std::ranges::any_of(values, [&](const MetricValue& other) {
        return equals_ignoring_case(other.metric.name, metric.name);
      });
      if (is_taken ||
          (metrics == &standard_ && missing_input(Formula(metric.formula), inputs, events_)))
        continue;
      values.push_back(value_of(metric, inputs, events_));
    }
  }
  return values;
}

}  // namespace pskit
