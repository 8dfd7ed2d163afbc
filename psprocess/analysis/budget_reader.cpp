#include "common/suggest.hpp"
#include "common/typed_number.hpp"
#include "libpsreport/xml/typed_xml.hpp"
#include "libpsreport/xml/xml_parser.hpp"
#include "psprocess/analysis/budget.hpp"

namespace pskit::psprocess {
namespace {

std::optional<std::string> text_of(const XmlNode& node, std::string_view name) {
  const auto text = node.attribute(name);
  if (text && trim(*text).empty()) node.reject("{} is empty; fill it in, or remove it", name);
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

std::optional<double> bound(const XmlNode& node, std::string_view name) {
  const auto text = text_of(node, name);
  if (!text) return std::nullopt;
  return located(node, [&] { return parse_typed_number(*text, name); });
}

std::optional<double> fraction(const XmlNode& node, std::string_view name) {
  const auto text = text_of(node, name);
  if (!text) return std::nullopt;
  const auto number = parse_real(trim(text->substr(0, text->size() - 1)));
  if (!text->ends_with('%') || !number || *number < 0) {
    node.reject("{}=\"{}\" is not a percentage; write one such as 5% or 0.5%", name, *text);
  }
  return *number / 100;
}

// Whether the attribute, which may be absent, is `other` and not `usual`.
bool is_chosen(const XmlNode& node, std::string_view name, const char* usual, const char* other) {
  const std::string text = text_of(node, name).value_or(usual);
  return located(node, [&] { return index_of_choice(name, text, {usual, other}); }) == 1;
}

std::optional<int> declared_status(const XmlNode& root) {
  const auto text = text_of(root, "exit-status");
  if (!text) return std::nullopt;
  const auto status = parse_integer<uint8_t>(*text);
  if (!status) root.reject("exit-status=\"{}\" is not a number from 0 to 255", *text);
  return *status;
}

Quantity quantity_of(const XmlNode& node) {
  const auto event = text_of(node, "event");
  const auto metric = text_of(node, "metric");
  const auto region = text_of(node, "region");
  const auto function = text_of(node, "function");
  if (event.has_value() == metric.has_value())
    node.reject("a limit needs either event=\"...\" or metric=\"...\"");
  if (region && function) node.reject("a limit is on a region or on a function; keep one");
  using Scope = Quantity::Scope;
  return {region     ? Scope::kRegion
          : function ? Scope::kFunction
                     : Scope::kRun,
          region.value_or(function.value_or("")), metric.has_value(),
          metric.value_or(event.value_or(""))};
}

Limit read_limit(const XmlNode& node) {
  check_vocabulary(node,
                   {"event", "metric", "region", "function", "program", "min", "max",
                    "max-increase", "max-decrease", "callees"},
                   {});
  refuse_text(node);
  Limit limit{node.location(),
              quantity_of(node),
              text_of(node, "program"),
              bound(node, "min"),
              bound(node, "max"),
              fraction(node, "max-increase"),
              fraction(node, "max-decrease"),
              is_chosen(node, "callees", "no", "yes")};
  const Quantity& quantity = limit.quantity;
  if (limit.has_callees && (quantity.scope != Quantity::Scope::kFunction || quantity.is_metric ||
                            quantity.name == kCallsEvent)) {
    node.reject("callees=\"yes\" fits only a limit on a function's sampled event; remove it");
  }
  if (!limit.min && !limit.max && !limit.max_increase && !limit.max_decrease) {
    node.reject("the limit sets no bound; add min, max, max-increase or max-decrease");
  }
  if (limit.min && limit.max && *limit.min > *limit.max)
    node.reject("min is above max, so nothing could pass");
  return limit;
}

}  // namespace

Budget read_budget(const std::string& path) {
  const XmlNode root = parse_typed_xml_file(path);
  if (root.name != "ps_hwpc_budget")
    root.reject("<{}> does not start a budget; use <ps_hwpc_budget>", root.name);
  check_vocabulary(root, {"exit-status", "undecided"}, {"limit", "description"});
  refuse_text(root);
  std::vector<Limit> limits;
  for (const XmlNode* node : root.children_named("limit")) limits.push_back(read_limit(*node));
  if (limits.empty())
    root.reject("the budget has no limit; add one, such as <limit metric=\"ipc\" min=\"1.5\"/>");
  return {limits, declared_status(root), is_chosen(root, "undecided", "pass", "fail")};
}

}  // namespace pskit::psprocess
