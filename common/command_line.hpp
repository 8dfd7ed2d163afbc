// The option rules that every tool shares: long options are never abbreviated, an optional value
// attaches only with '=', and an option with a value is given once unless it is repeatable.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

struct OptionSpec {
  enum Takes { kNothing, kValue, kOptionalValue, kRepeatedValue };
  std::string_view name;  // as CommandLine knows it: the long name, or the letter if it has none
  char letter;            // 0 for none
  Takes takes;
  std::string_view value_name;
  std::string_view help;
};

enum class Operands { kAnywhere, kEndOptions };

class CommandLine {
 public:
  // `arguments` leaves out the tool's own name. Throws on a misuse.
  CommandLine(std::span<const OptionSpec> specs, const std::vector<std::string>& arguments,
              Operands rule);

  bool has(const std::string& name) const { return values_.contains(name); }
  // Empty where the option is absent, or was given without its optional value.
  std::optional<std::string> value(const std::string& name) const;
  std::vector<std::string> values(const std::string& name) const;
  // Throws where `one` is given with any of the others.
  void refuse_together(const std::string& one, const std::vector<std::string>& others,
                       std::string_view reason) const;
  const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

// "-x" or "--name".
std::string flag(std::string_view name);

std::string option_help(std::span<const OptionSpec> specs);

}  // namespace pskit
