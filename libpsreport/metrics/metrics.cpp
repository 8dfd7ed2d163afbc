#include "libpsreport/metrics/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "common/environment.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit {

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

void MetricInputs::add(std::string name, double value, bool is_estimate) {
  names.push_back(std::move(name));
  values.push_back(value);
  are_estimates.push_back(is_estimate);
}

void MetricInputs::add_machine(const Report& report) {
  const Machine& machine = report.execution.machine;
  for (const Cache& cache : machine.caches) {
    if (cache.line_bytes == 0 || &cache != machine.data_cache(cache.level)) continue;
    add("l" + std::to_string(cache.level) + "cacheline", static_cast<double>(cache.line_bytes));
  }
  if (machine.mhz && !report.method.is_simulated()) add("mhz", *machine.mhz);
}

void MetricInputs::add_times(const Method& method, std::optional<double> wall,
                             std::optional<double> cpu) {
  if (wall && !method.is_simulated()) add("wallsecs", *wall);
  if (cpu && !method.is_simulated()) add("cpusecs", *cpu);
}

MetricInputs inputs_of(const Report& report) {
  MetricInputs inputs;
  if (const Counts* counts = report.counts()) {
    // PerfSuite marks the whole report as multiplexed; ours mark each event.
    const bool all_estimates = counts->multiplexed && !report.method.engine;
    for (const auto& [event, count, engine] : counts->events) {
      inputs.add(event.name, static_cast<double>(count.value),
                 all_estimates || count.is_estimate());
    }
  }
  inputs.add_machine(report);
  const auto& cpu = report.execution.cpu_seconds;
  inputs.add_times(report.method, report.execution.wall_seconds,
                   cpu ? std::optional(cpu->total()) : std::nullopt);
  return inputs;
}

MetricValue evaluate(const BoundMetric& bound, std::span<const double> values) {
  if (!bound.missing.empty()) return {&bound.metric, {}, bound.missing + " was not measured"};
  std::vector<double> own;
  own.reserve(bound.inputs.size());
  for (const size_t input : bound.inputs) own.push_back(values[input]);
  const std::optional<double> value = bound.formula.evaluate(own);
  if (value && std::isfinite(*value)) return {&bound.metric, value};
  return {&bound.metric, {}, value ? "the result is too large" : "a divisor is zero"};
}

MetricLibrary::MetricLibrary(std::vector<Metric> chosen)
    : events_(EventTable::load_installed()), chosen_(std::move(chosen)) {
  const std::string path = installed_xml("data/metrics.xml");
  const XmlNode root = parse_typed_xml_file(path);
  for (const XmlNode& node : root.children) standard_.push_back(read_metric(node));
}

std::optional<double> MetricLibrary::cpu_seconds_per_unit(const std::string& event) const {
  const std::string key = events_.key_of(event);
  if (key == "TASK-CLOCK" || key == "CPU-CLOCK") return 1e-9;
  if (key == "ITIMER_PROF" || key == "ITIMER_VIRTUAL") return 1e-6;
  return std::nullopt;
}

const std::vector<BoundMetric>& MetricLibrary::bind(const std::vector<std::string>& names,
                                                    const std::vector<Metric>& own) const {
  if (const auto known = bindings_.find(std::tie(names, own)); known != bindings_.end()) {
    return known->second;
  }
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < names.size(); ++i) places.emplace(events_.key_of(names[i]), i);
  std::vector<BoundMetric> all;
  for (const auto* metrics : {&chosen_, &own, &standard_}) {
    for (const Metric& metric : *metrics) {
      // A name may have several formulas; the first is used, or of the standard ones, the first
      // that the inputs allow.
      const auto has_its_name = [&](const BoundMetric& other) {
        return equals_ignoring_case(other.metric.name, metric.name);
      };
      if (std::ranges::any_of(all, has_its_name)) continue;
      BoundMetric bound{metric, Formula(metric.formula)};
      for (const std::string& name : bound.formula.names()) {
        const auto place = places.find(events_.key_of(name));
        if (place != places.end()) bound.inputs.push_back(place->second);
        if (place == places.end() && bound.missing.empty()) bound.missing = name;
      }
      if (metrics != &standard_ || bound.missing.empty()) all.push_back(std::move(bound));
    }
  }
  return bindings_[{names, own}] = std::move(all);
}

std::vector<MetricValue> MetricLibrary::evaluate(const MetricInputs& inputs,
                                                 const std::vector<Metric>& own) const {
  std::vector<MetricValue> values;
  for (const BoundMetric& bound : bind(inputs.names, own)) {
    const auto is_estimate = [&](size_t input) -> bool { return inputs.are_estimates[input]; };
    values.push_back(pskit::evaluate(bound, inputs.values));
    values.back().is_estimate =
        bound.missing.empty() && std::ranges::any_of(bound.inputs, is_estimate);
  }
  return values;
}

}  // namespace pskit
