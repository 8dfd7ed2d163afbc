#include "psprocess/analysis/metric_file.hpp"

#include <map>

#include "common/suggest.hpp"
#include "common/typed_number.hpp"
#include "libpsreport/metrics/formula.hpp"
#include "libpsreport/metrics/metrics.hpp"
#include "libpsreport/xml/typed_xml.hpp"
#include "libpsreport/xml/xml_parser.hpp"

namespace pskit::psprocess {
namespace {

using Operands = std::vector<std::string>;

// MathML's elements may have a prefix.
std::string local_name(const XmlNode& node) { return node.name.substr(node.name.rfind(':') + 1); }

const char* sign_of(const XmlNode& node) {
  static const std::map<std::string, const char*> signs = {
      {"plus", " + "}, {"minus", " - "}, {"times", " * "}, {"divide", " / "}, {"abs", "abs"}};
  const auto found = signs.find(local_name(node));
  return found != signs.end() ? found->second : nullptr;
}

std::string applied(const XmlNode& operation, const Operands& operands) {
  const std::string name = local_name(operation);
  const bool is_unary = name == "abs" || (name == "minus" && operands.size() == 1);
  const bool takes_many = name == "plus" || name == "times";
  if (is_unary ? operands.size() != 1
               : operands.size() < 2 || (operands.size() > 2 && !takes_many)) {
    operation.reject("<{}> cannot take {}", name, counted(operands.size(), "operand"));
  }
  if (is_unary) return fmt::format("{}({})", name == "abs" ? "abs" : "-", operands[0]);
  return "(" + join(operands, sign_of(operation)) + ")";
}

void push_tokens(const XmlNode& node, Operands& stack) {
  const std::string name = local_name(node);
  if (name == "ci") {
    const Formula alone = located(node, [&] { return Formula(node.text); });
    if (alone.names() != Operands{node.text})
      node.reject("<ci> holds one name, not '{}'", node.text);
    stack.push_back(node.text);
  } else if (name == "cn") {
    stack.push_back(
        fmt::format("{}", located(node, [&] { return parse_typed_number(node.text, "<cn>"); })));
  } else if (sign_of(node) != nullptr) {
    const size_t taken = std::min<size_t>(name == "abs" ? 1 : 2, stack.size());
    if (taken < 2 && name != "abs")
      node.reject("<{}> needs two operands before it, or an <apply> around it", name);
    const std::string result =
        applied(node, {stack.end() - static_cast<ptrdiff_t>(taken), stack.end()});
    stack.resize(stack.size() - taken);
    stack.push_back(result);
  } else if (name == "apply" && !node.children.empty() &&
             sign_of(node.children.front()) != nullptr) {
    Operands operands;
    for (size_t i = 1; i < node.children.size(); ++i) push_tokens(node.children[i], operands);
    stack.push_back(applied(node.children.front(), operands));
  } else if (name == "apply" || name == "math" || name == "definition" || name == "expression") {
    refuse_text(node);
    for (const XmlNode& child : node.children) push_tokens(child, stack);
  } else {
    node.reject("<{}> does not belong in a metric{}", node.name,
                suggestion(name,
                           {"name", "description", "apply", "ci", "cn", "plus", "minus", "times",
                            "divide", "abs"},
                           "an expression has ci, cn, plus, minus, times, divide, abs and apply"));
  }
  // Postfix can nest without limit where XML cannot.
  if (!stack.empty()) located(node, [&] { return Formula(stack.back()); });
}

Metric read_expression_metric(const XmlNode& node) {
  refuse_text(node);
  Metric metric{node.required_child("name").text, "", ""};
  if (metric.name.empty()) node.reject("the metric's name is empty");
  Operands stack;
  for (const XmlNode& child : node.children) {
    if (child.name == "description") {
      const bool is_english = to_lower(child.attribute("lang").value_or("en")).starts_with("en");
      if (metric.description.empty() || is_english)
        metric.description = join(words(child.text), " ");
    } else if (child.name != "name") {
      push_tokens(child, stack);
    }
  }
  if (stack.size() != 1) {
    node.reject("the metric '{}' comes to {}, not one; add the missing operator or operand",
                metric.name, counted(stack.size(), "value"));
  }
  metric.formula = stack.front();
  return metric;
}

}  // namespace

std::vector<Metric> read_metric_file(const std::string& path) {
  const XmlNode root = parse_typed_xml_file(path);
  if (root.name != "psmetrics")
    root.reject("<{}> does not start a metric file; use <psmetrics>", root.name);
  check_vocabulary(root, {"class", "generator", "version"}, {"metric", "ps_hwpc_metric"});
  refuse_text(root);
  std::vector<Metric> metrics;
  for (const XmlNode& node : root.children) {
    if (node.name != "metric")
      check_vocabulary(node, {"name", "formula", "description", "meaning", "min", "max"},
                       {"description"});
    Metric metric = node.name == "metric" ? read_expression_metric(node) : read_metric(node);
    for (const Metric& other : metrics) {
      if (equals_ignoring_case(other.name, metric.name))
        node.reject("the metric '{}' is defined twice; rename one", metric.name);
    }
    metrics.push_back(std::move(metric));
  }
  if (metrics.empty()) root.reject("the file defines no <metric>");
  return metrics;
}

}  // namespace pskit::psprocess
