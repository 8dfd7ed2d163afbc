#include "libpsmeasure/plan/events/weights.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/text.hpp"
#include "libpsreport/metrics/formula.hpp"

namespace pskit {
namespace {

// PAPI's "N0|N1|2|*|+|" as infix. Empty where it is malformed or uses the clock speed, '#'.
std::optional<std::string> infix_of(std::string_view postfix) {
  std::vector<std::string> stack;
  for (const std::string& field : split(postfix, '|')) {
    const std::string token(trim(field));
    if (token.empty()) continue;
    if (token.size() == 1 && contains("+-*/", token)) {
      if (stack.size() < 2) return std::nullopt;
      const std::string right = stack.back();
      stack.pop_back();
      stack.back() = fmt::format("({} {} {})", stack.back(), token, right);
    } else if (parse_integer<unsigned>(token.substr(token[0] == 'N' ? 1 : 0))) {
      stack.push_back(token);
    } else {
      return std::nullopt;
    }
  }
  if (stack.size() != 1) return std::nullopt;
  return stack.front();
}

template <typename ValueOf>
std::optional<double> evaluate_with(const Formula& formula, const ValueOf& value_of) {
  std::vector<double> values;
  for (const std::string& name : formula.names()) values.push_back(value_of(name));
  return formula.evaluate(values);
}

std::optional<double> weight_of(const Formula& formula, const std::string& term) {
  return evaluate_with(formula, [&](const std::string& name) { return name == term ? 1.0 : 0.0; });
}

std::optional<std::vector<double>> postfix_weights(std::string_view postfix, size_t term_count) {
  const auto infix = infix_of(postfix);
  if (!infix) return std::nullopt;
  const Formula formula(*infix);
  // A weighted sum, and hardly anything else, agrees with its weights at an arbitrary point.
  const auto arbitrary = [](const std::string& name) {
    return 7.0 + 4 * *parse_real(name.substr(1));
  };
  std::vector<double> weights;
  double expected = 0;
  for (size_t i = 0; i < term_count; ++i) {
    const std::string name = fmt::format("N{}", i);
    const auto weight = weight_of(formula, name);
    if (!weight) return std::nullopt;
    weights.push_back(*weight);
    expected += *weight * arbitrary(name);
  }
  const auto actual = evaluate_with(formula, arbitrary);
  if (!actual || std::abs(*actual - expected) > 1e-9) return std::nullopt;
  return weights;
}

}  // namespace

std::optional<std::vector<double>> papi_weights(std::string_view derived, std::string_view postfix,
                                                size_t term_count) {
  if (derived == "DERIVED_POSTFIX" || derived == "DERIVED_INFIX") {
    return postfix_weights(postfix, term_count);
  }
  const bool is_difference = derived == "DERIVED_SUB";
  const bool is_plain = derived == "NOT_DERIVED" && term_count == 1;
  if (term_count == 0 || !(is_plain || is_difference || derived == "DERIVED_ADD"))
    return std::nullopt;
  std::vector<double> weights(term_count, is_difference ? -1 : 1);
  weights.front() = 1;
  return weights;
}

std::vector<Term> parse_sum(std::string_view text) {
  const Formula formula(text);
  std::vector<Term> terms;
  for (const std::string& name : formula.names()) {
    terms.push_back({name, weight_of(formula, name).value(), {}});
  }
  return terms;
}

std::string describe_sum(const std::vector<Term>& terms) {
  std::string text;
  for (const Term& term : terms) {
    if (term.weight < 0 || !text.empty()) text += term.weight < 0 ? " - " : " + ";
    if (std::abs(term.weight) != 1) text += fmt::format("{} * ", std::abs(term.weight));
    text += term.name;
  }
  return std::string(trim(text));
}

}  // namespace pskit
