#include "common/typed_number.hpp"

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

[[noreturn]] void fail_as_ambiguous(std::string_view typed, std::string_view what) {
  fail("{} '{}' is ambiguous; write thousands as in 100000 or 100k, and a fraction as in 1.5", what,
       typed);
}

}  // namespace

std::string plain_number(std::string_view typed, std::string_view what) {
  std::string text = to_lower(trim(typed));
  std::erase(text, '_');
  const std::vector<std::string> groups = split(text, ',');
  for (size_t i = 1; i < groups.size(); ++i) {
    const bool starts_well = groups[0].size() <= 3 && is_digits(groups[0]) && groups[0][0] != '0';
    if (!starts_well || groups[i].size() != 3 || !is_digits(groups[i]))
      fail_as_ambiguous(typed, what);
  }
  text = join(groups, "");
  const size_t suffix =
      text.empty() ? std::string::npos : std::string_view("kmg").find(text.back());
  if (suffix == std::string::npos) return text;
  return fmt::format("{}e{}", trim(text.substr(0, text.size() - 1)), 3 * (suffix + 1));
}

double parse_typed_number(std::string_view typed, std::string_view what) {
  const std::string text = plain_number(typed, what);
  if (text.ends_with(".000") && !text.starts_with('0')) fail_as_ambiguous(typed, what);
  const auto value = parse_real(text);
  if (!value) fail("{} '{}' is not a number; write one such as 100000, 100k or 1.5", what, typed);
  return *value;
}

}  // namespace pskit
