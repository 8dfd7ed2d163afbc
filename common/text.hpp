// Text helpers. None depends on the locale.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pskit {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool contains(std::string_view text, std::string_view part);

// Keeps empty fields, but an empty text has none.
std::vector<std::string> split(std::string_view text, char separator);
std::vector<std::string> words(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// "A, B, C and 12 more"
std::string abridged_list(const std::vector<std::string>& names);
std::string expand_tabs(std::string_view line);
// Breaks at spaces to fit `width`; lines after the first start with `indent` spaces.
std::string wrap(std::string_view text, size_t indent, size_t width = 100);

inline const char* yes_or_no(bool value) { return value ? "yes" : "no"; }
std::string with_commas(uint64_t number);
// "1 sample", "2,000 samples".
std::string counted(uint64_t number, std::string_view noun);
// To three digits: "448 ms", "1.25 s"; and "64 MB", in units of 1,024.
std::string duration_text(double nanoseconds);
std::string size_text(uint64_t bytes);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);

// The whole text must be the number.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}
// Only finite numbers.
std::optional<double> parse_real(std::string_view text);

}  // namespace pskit
