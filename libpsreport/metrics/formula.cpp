#include "libpsreport/metrics/formula.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

constexpr int kMaxNesting = 64;
constexpr size_t kMaxNames = 512;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

// Recursive descent, emitting postfix.
class Formula::Parser {
 public:
  Parser(std::string_view text, Formula& formula) : text_(text), formula_(formula) {}

  void parse() {
    sum(0);
    if (next() != '\0' || at_ < text_.size()) reject("an operator");
  }

 private:
  void sum(int depth) {
    product(depth);
    for (char sign = next(); sign == '+' || sign == '-'; sign = next()) {
      ++at_;
      product(depth);
      emit({sign == '+' ? Operation::kAdd : Operation::kSubtract});
    }
  }

  void product(int depth) {
    operand(depth);
    for (char sign = next(); sign == '*' || sign == '/'; sign = next()) {
      ++at_;
      operand(depth);
      emit({sign == '*' ? Operation::kMultiply : Operation::kDivide});
    }
  }

  void operand(int depth) {
    if (depth > kMaxNesting) fail("the formula nests deeper than {} levels", kMaxNesting);
    const char first = next();
    if (first == '-') {
      ++at_;
      operand(depth + 1);
      emit({Operation::kNegate});
    } else if (first == '(') {
      parenthesized(depth);
    } else if (is_letter(first)) {
      name_or_call(depth);
    } else {
      number();
    }
  }

  void parenthesized(int depth) {
    ++at_;
    sum(depth + 1);
    if (next() != ')') reject("')'");
    ++at_;
  }

  void name_or_call(int depth) {
    const size_t start = at_;
    const bool is_preset = equals_ignoring_case(text_.substr(start, 5), "PAPI_");
    while (is_letter(peek()) || is_digit(peek()) || peek() == ':' || peek() == '.' ||
           peek() == '=' || (peek() == '-' && !is_preset && is_letter(peek(1)))) {
      ++at_;
    }
    const std::string name(text_.substr(start, at_ - start));
    if (equals_ignoring_case(name, "abs") && next() == '(') {
      parenthesized(depth);
      emit({Operation::kAbsolute});
      return;
    }
    std::vector<std::string>& names = formula_.names_;
    const auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) names.push_back(name);
    emit({Operation::kName, 0, index});
    if (names.size() > kMaxNames) fail("the formula has more than {} names", kMaxNames);
  }

  void number() {
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc()) reject("a name, a number or '('");
    at_ = static_cast<size_t>(end - text_.data());
    emit({Operation::kNumber, value});
  }

  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  char next() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return peek();
  }

  void emit(Step step) { formula_.postfix_.push_back(step); }

  [[noreturn]] void reject(std::string_view expected) const {
    if (at_ >= text_.size()) fail("the formula '{}' ends where {} belongs", text_, expected);
    fail("the formula '{}' has '{}' where {} belongs", text_, text_.substr(at_), expected);
  }

  std::string_view text_;
  Formula& formula_;
  size_t at_ = 0;
};

Formula::Formula(std::string_view text) { Parser(text, *this).parse(); }

std::optional<double> Formula::evaluate(std::span<const double> values) const {
  std::vector<double> stack;
  stack.reserve(postfix_.size());
  const auto pop = [&stack] {
    const double top = stack.back();
    stack.pop_back();
    return top;
  };
  for (const Step& step : postfix_) {
    if (step.operation == Operation::kNumber || step.operation == Operation::kName) {
      stack.push_back(step.operation == Operation::kName ? values[step.name] : step.number);
      continue;
    }
    const double right = pop();
    if (step.operation == Operation::kDivide && right == 0) return std::nullopt;
    switch (step.operation) {
      case Operation::kAdd:
        stack.back() += right;
        break;
      case Operation::kSubtract:
        stack.back() -= right;
        break;
      case Operation::kMultiply:
        stack.back() *= right;
        break;
      case Operation::kDivide:
        stack.back() /= right;
        break;
      default:
        stack.push_back(step.operation == Operation::kNegate ? -right : std::abs(right));
    }
  }
  return stack.back();
}

bool is_run_variable(std::string_view name) {
  const std::string key = to_lower(name);
  return key == "mhz" || key == "cpusecs" || key == "wallsecs" ||
         (key.size() == 11 && key[0] == 'l' && is_digit(key[1]) && key.ends_with("cacheline"));
}

}  // namespace pskit
