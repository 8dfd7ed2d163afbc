#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

// Arithmetic on named values: + - * /, parentheses and abs(). A '-' that a letter follows is part
// of a name, as in task-clock, except in PAPI's presets, which never hold one.
class Formula {
 public:
  // Throws, naming the place, on a syntax error.
  explicit Formula(std::string_view text);

  // Each name once, as written.
  const std::vector<std::string>& names() const { return names_; }
  // `values` are those of names(). Empty where a divisor is zero.
  std::optional<double> evaluate(std::span<const double> values) const;

 private:
  enum class Operation { kNumber, kName, kAdd, kSubtract, kMultiply, kDivide, kNegate, kAbsolute };
  struct Step {
    Operation operation;
    double number = 0;
    size_t name = 0;  // its place in names_
  };
  class Parser;

  std::vector<Step> postfix_;
  std::vector<std::string> names_;
};

// mhz, cpusecs, wallsecs and l1cacheline, l2cacheline, ...: the names that are not events.
bool is_run_variable(std::string_view name);

}  // namespace pskit
