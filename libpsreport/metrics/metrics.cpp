#include "libpsreport/metrics/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace pskit {
namespace {

std::string describe_range(const Metric& metric) {
  if (metric.min && metric.max) return fmt::format("{} to {}", *metric.min, *metric.max);
  return metric.min ? fmt::format("{} or more", *metric.min)
                    : fmt::format("{} or less", *metric.max);
}

MetricValue withheld(const Metric& metric, std::string reason) {
  return {.metric = &metric, .obstacle = std::move(reason), .is_withheld = true};
}

}  // namespace

Metric read_metric(const XmlNode& node) {
  Metric metric{
      std::string(trim(node.required_attribute("name"))),
      join(words(node.attribute("description").value_or(node.child_text("description"))), " "),
      join(words(node.required_attribute("formula")), " "),
      join(words(node.attribute("meaning").value_or("")), " "),
      node.real_attribute("min"),
      node.real_attribute("max")};
  if (metric.max && metric.min > metric.max) node.reject("the metric's min is above its max");
  if (metric.name.empty()) node.reject("the metric's name is empty");
  try {
    [[maybe_unused]] const Formula parsed(metric.formula);
  } catch (const Error& error) {
    node.reject("{}", error.what());
  }
  return metric;
}

void MetricInputs::add(std::string name, double value, bool is_estimate, std::string definition) {
  names.push_back(std::move(name));
  values.push_back(value);
  are_estimates.push_back(is_estimate);
  definitions.push_back(std::move(definition));
}

void MetricInputs::add_machine(const Report& report) {
  const Machine& machine = report.execution.machine;
  const uint64_t simulated = report.method.simulation.line_bytes;
  for (const char* name : {"l1cacheline", "l2cacheline", "l3cacheline"}) {
    if (simulated != 0) add(name, static_cast<double>(simulated));
  }
  for (const Cache& cache : machine.caches) {
    if (simulated != 0 || cache.line_bytes == 0 || &cache != machine.data_cache(cache.level))
      continue;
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
      inputs.add(event.name, static_cast<double>(count.value), all_estimates || count.is_estimate(),
                 event.definition);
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
  if (!bound.mismatch.empty()) return withheld(bound.metric, bound.mismatch);
  std::vector<double> own;
  own.reserve(bound.inputs.size());
  for (const size_t input : bound.inputs) own.push_back(values[input]);
  const std::optional<double> value = bound.formula.evaluate(own);
  const Metric& metric = bound.metric;
  if (!value || !std::isfinite(*value))
    return {&metric, {}, value ? "the result is too large" : "a divisor is zero"};
  if (*value >= metric.min.value_or(*value) && *value <= metric.max.value_or(*value))
    return {&metric, value};
  return withheld(metric, fmt::format("it would be outside its range of {}, so its inputs did not "
                                      "count the same things over the same time",
                                      describe_range(metric)));
}

MetricLibrary::MetricLibrary(std::vector<Metric> chosen)
    : events_(EventTable::load_installed()),
      chosen_(std::move(chosen)),
      standard_(StandardMetrics::load_installed()) {}

std::optional<double> MetricLibrary::units_per_cpu_second(const std::string& event) const {
  const std::string key = events_.key_of(event);
  if (key == "TASK-CLOCK" || key == "CPU-CLOCK") return 1e9;
  if (key == "ITIMER_PROF" || key == "ITIMER_VIRTUAL") return 1e6;
  return std::nullopt;
}

std::string MetricLibrary::mismatch_in(const BoundMetric& bound, const MetricInputs& inputs) const {
  const std::vector<std::string>& names = bound.formula.names();
  for (const Mismatch& mismatch : standard_.mismatches) {
    size_t found = 0;
    std::string definitions;
    for (size_t i = 0; i < names.size(); ++i) {
      if (std::ranges::count(mismatch.names, names[i]) == 0) continue;
      ++found;
      definitions += inputs.definitions[bound.inputs[i]] + "\n";
    }
    const auto is_used = [&](const std::string& text) { return contains(definitions, text); };
    if (found == mismatch.names.size() && std::ranges::any_of(mismatch.defined_with, is_used))
      return mismatch.reason;
  }
  return "";
}

const std::vector<BoundMetric>& MetricLibrary::bind(const MetricInputs& inputs,
                                                    const std::vector<Metric>& own) const {
  const auto request = std::tie(inputs.names, inputs.definitions, own);
  if (const auto known = bindings_.find(request); known != bindings_.end()) return known->second;
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < inputs.names.size(); ++i)
    places.emplace(events_.key_of(inputs.names[i]), i);
  std::vector<BoundMetric> all;
  for (const auto* metrics : {&chosen_, &own, &standard_.metrics}) {
    for (const Metric& metric : *metrics) {
      // A name may have several formulas; the first is used, or of the standard ones, the first
      // whose inputs are there and belong together.
      const auto earlier = std::ranges::find_if(all, [&](const BoundMetric& other) {
        return equals_ignoring_case(other.metric.name, metric.name);
      });
      if (earlier != all.end() && earlier->mismatch.empty()) continue;
      BoundMetric bound{metric, Formula(metric.formula)};
      for (const std::string& name : bound.formula.names()) {
        const auto place = places.find(events_.key_of(name));
        if (place != places.end()) bound.inputs.push_back(place->second);
        if (place == places.end() && bound.missing.empty()) bound.missing = name;
      }
      if (metrics == &standard_.metrics) {
        if (!bound.missing.empty()) continue;
        bound.mismatch = mismatch_in(bound, inputs);
      }
      if (earlier == all.end()) {
        all.push_back(std::move(bound));
      } else if (bound.mismatch.empty()) {
        *earlier = std::move(bound);
      }
    }
  }
  return bindings_[request] = std::move(all);
}

std::vector<MetricValue> MetricLibrary::evaluate(const MetricInputs& inputs,
                                                 const std::vector<Metric>& own) const {
  std::vector<MetricValue> values;
  for (const BoundMetric& bound : bind(inputs, own)) {
    const auto is_estimate = [&](size_t input) -> bool { return inputs.are_estimates[input]; };
    values.push_back(pskit::evaluate(bound, inputs.values));
    values.back().is_estimate = bound.missing.empty() && !values.back().is_withheld &&
                                std::ranges::any_of(bound.inputs, is_estimate);
  }
  return values;
}

}  // namespace pskit
