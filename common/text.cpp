#include "common/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pskit {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f\v";

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

// With no zeros at the end of its decimals.
std::string three_digits(double value) {
  if (value >= 99.95) return with_commas(static_cast<uint64_t>(std::min(value + 0.5, 1e19)));
  std::string text = fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), upper);
  return result;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> fields;
  if (text.empty()) return fields;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    fields.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return fields;
}

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> found;
  for (size_t start = text.find_first_not_of(kSpace); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(kSpace, start);
    found.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSpace, end);
  }
  return found;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  size_t size = 0;
  for (const std::string& part : parts) size += part.size() + separator.size();
  std::string result;
  result.reserve(size);
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string abridged_list(const std::vector<std::string>& names) {
  constexpr size_t kListedNames = 12;
  if (names.size() <= kListedNames) return join(names, ", ");
  return fmt::format("{} and {} more", join({names.begin(), names.begin() + kListedNames}, ", "),
                     names.size() - kListedNames);
}

std::string expand_tabs(std::string_view line) {
  std::string result;
  for (const char c : line)
    result.append(c == '\t' ? 8 - result.size() % 8 : 1, c == '\t' ? ' ' : c);
  return result;
}

std::string wrap(std::string_view text, size_t indent, size_t width) {
  std::string result;
  size_t column = indent;
  for (const std::string& word : words(text)) {
    if (column > indent && column + 1 + word.size() > width) {
      result.append(1, '\n').append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      result += ' ';
      ++column;
    }
    result += word;
    column += word.size();
  }
  return result;
}

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(uint64_t number, std::string_view noun) {
  return with_commas(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string duration_text(double nanoseconds) {
  if (nanoseconds < 0) return "-" + duration_text(-nanoseconds);
  if (nanoseconds == 0) return "0 s";
  double value = nanoseconds;
  for (const char* unit : {" ns", " us", " ms"}) {
    if (value < 999.5) return three_digits(value) + unit;
    value /= 1000;
  }
  return three_digits(value) + " s";
}

std::string size_text(uint64_t bytes) {
  auto value = static_cast<double>(bytes);
  for (const char* unit : {" B", " KB", " MB", " GB"}) {
    if (value < 1023.5) return three_digits(value) + unit;
    value /= 1024;
  }
  return three_digits(value) + " TB";
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digits;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    digits += kDigits[byte / 16U];
    digits += kDigits[byte % 16U];
  }
  return digits;
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    const auto byte = parse_integer<unsigned char>(digits.substr(at, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace pskit
