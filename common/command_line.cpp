#include "common/command_line.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

namespace po = boost::program_options;

bool has_long_name(const OptionSpec& spec) { return spec.name.size() > 1; }

std::string spelling(const OptionSpec& spec) { return flag(spec.name); }

bool needs_value(const OptionSpec& spec) {
  return spec.takes == OptionSpec::kValue || spec.takes == OptionSpec::kRepeatedValue;
}

// Boost would let an option with an optional value swallow the next word. So it is told that such
// an option takes nothing, and the "--name=value" form is parsed here, under a key that Boost
// leaves alone.
po::options_description describe(std::span<const OptionSpec> specs) {
  po::options_description description;
  for (const OptionSpec& spec : specs) {
    std::string names(has_long_name(spec) ? spec.name : "");
    if (spec.letter != 0) names += fmt::format(",{}", spec.letter);
    if (needs_value(spec)) {
      description.add_options()(names.c_str(), po::value<std::string>());
    } else {
      description.add_options()(names.c_str(), "");
    }
  }
  return description;
}

// The option in `word` whose value is the next word: "--config", or the end of "-qc".
const OptionSpec* awaiting_value(std::span<const OptionSpec> specs, const std::string& word) {
  if (word.starts_with("--")) {
    const auto spec = std::ranges::find(specs, word, spelling);
    return spec != specs.end() && needs_value(*spec) ? &*spec : nullptr;
  }
  for (size_t i = 1; word.starts_with('-') && i < word.size(); ++i) {
    const auto spec = std::ranges::find(specs, word[i], &OptionSpec::letter);
    if (spec == specs.end()) break;
    if (needs_value(*spec)) return i + 1 == word.size() ? &*spec : nullptr;
  }
  return nullptr;
}

std::vector<po::option> take_special_words(std::span<const OptionSpec> specs, Operands rule,
                                           std::vector<std::string>& rest) {
  std::vector<po::option> taken;
  const std::string& word = rest.front();
  if (rule == Operands::kEndOptions && (word.size() < 2 || word[0] != '-')) {
    for (const std::string& operand : rest) taken.emplace_back("", std::vector{operand});
    rest.clear();
    return taken;
  }
  // Boost refuses a separate value that is also an option's name, as in "-o report".
  if (const OptionSpec* spec = awaiting_value(specs, word)) {
    if (rest.size() < 2 || rest[1].empty()) {
      fail("{} needs a value, {}, but it is {}", word, spec->value_name,
           rest.size() < 2 ? "missing" : "empty");
    }
    rest[0] += (word.starts_with("--") ? "=" : "") + rest[1];
    rest.erase(rest.begin() + 1);
    return taken;
  }
  for (const OptionSpec& spec : specs) {
    const std::string prefix = spelling(spec) + "=";
    if (spec.takes == OptionSpec::kOptionalValue && word.starts_with(prefix)) {
      taken.emplace_back("", std::vector{word.substr(prefix.size())});
      taken.back().original_tokens = {spelling(spec)};
      taken.back().unregistered = true;
      rest.erase(rest.begin());
      break;
    }
  }
  return taken;
}

std::vector<po::option> tokenize(std::span<const OptionSpec> specs,
                                 const std::vector<std::string>& arguments, Operands rule) {
  const po::options_description description = describe(specs);
  try {
    return po::command_line_parser(arguments)
        .options(description)
        .style(po::command_line_style::unix_style & ~po::command_line_style::allow_guessing)
        .extra_style_parser(
            [&](std::vector<std::string>& rest) { return take_special_words(specs, rule, rest); })
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const OptionSpec& spec : specs) {
      if (has_long_name(spec)) known.push_back(spelling(spec));
    }
    const std::string word = error.get_option_name();
    const std::string name = word.substr(0, word.find('='));
    const auto whole = std::ranges::find_if(
        known, [&](const std::string& option) { return option.starts_with(name); });
    if (whole != known.end() && name.size() > 2) {
      fail("unknown option '{}'; options cannot be abbreviated: did you mean '{}'?", name, *whole);
    }
    fail("unknown option '{}'{}", name, suggestion(name, known, "see --help"));
  } catch (const po::error& error) {
    fail("{}; see --help", error.what());
  }
}

}  // namespace

CommandLine::CommandLine(std::span<const OptionSpec> specs,
                         const std::vector<std::string>& arguments, Operands rule) {
  for (const po::option& option : tokenize(specs, arguments, rule)) {
    if (option.string_key.empty() && !option.unregistered) {
      operands_.push_back(option.value.front());
      continue;
    }
    const std::string& key = option.unregistered ? option.original_tokens[0] : option.string_key;
    const OptionSpec& spec = *std::ranges::find_if(specs, [&](const OptionSpec& candidate) {
      return candidate.name == key || spelling(candidate) == key;
    });
    std::vector<std::string>& given = values_[std::string(spec.name)];
    for (const std::string& value : option.value) {
      if (value.empty()) fail("{} needs a value, but it is empty", spelling(spec));
      if (!given.empty() && spec.takes != OptionSpec::kRepeatedValue) {
        fail("{} is given twice ('{}' and '{}'); keep one", spelling(spec), given[0], value);
      }
      given.push_back(value);
    }
  }
}

std::optional<std::string> CommandLine::value(const std::string& name) const {
  const std::vector<std::string> given = values(name);
  if (given.empty()) return std::nullopt;
  return given.front();
}

std::vector<std::string> CommandLine::values(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

void CommandLine::refuse_together(const std::string& one, const std::vector<std::string>& others,
                                  std::string_view reason) const {
  for (const std::string& other : others) {
    if (has(one) && has(other))
      fail("{} and {} do not go together, since {}; keep one", flag(one), flag(other), reason);
  }
}

std::string flag(std::string_view name) {
  return fmt::format("{}{}", name.size() > 1 ? "--" : "-", name);
}

std::string option_help(std::span<const OptionSpec> specs) {
  constexpr size_t kHelpColumn = 28;
  std::string text;
  for (const OptionSpec& spec : specs) {
    std::string usage = spelling(spec);
    if (has_long_name(spec)) {
      usage.insert(0, spec.letter != 0 ? fmt::format("-{}, ", spec.letter) : "    ");
    }
    if (needs_value(spec)) usage += fmt::format(" {}", spec.value_name);
    if (spec.takes == OptionSpec::kOptionalValue) usage += fmt::format("[={}]", spec.value_name);
    text += fmt::format("  {:<{}} {}\n", usage, kHelpColumn - 3, wrap(spec.help, kHelpColumn, 80));
  }
  return text;
}

}  // namespace pskit
