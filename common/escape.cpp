#include "common/escape.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "common/text.hpp"

namespace pskit {
namespace {

struct Character {
  char32_t code;
  size_t length;
};

std::optional<Character> first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return Character{lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return std::nullopt;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return std::nullopt;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) != 0x80) return std::nullopt;
    code = (code << 6U) | (byte & 0x3fU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (overlong || surrogate || code > 0x10ffff) return std::nullopt;
  return Character{code, length};
}

bool is_control(char32_t code) {
  const bool reorders_text =
      (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool illegal_in_xml = code == 0xfffe || code == 0xffff;
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_text || illegal_in_xml;
}

// Eight bytes at a time: a byte gets its top bit set if it is below ' ', or above '~'.
bool is_plain_ascii(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t marks = 0;
  const auto check = [&](uint64_t word) { marks |= word | (word - ' ' * kOnes) | (word + kOnes); };
  uint64_t word = 0;
  for (; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    check(word);
  }
  for (const char c : text) check(static_cast<unsigned char>(c) * kOnes);
  return (marks & 0x80 * kOnes) == 0;
}

bool is_plain_in_shell(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         contains("_-+=./:,@%", {&c, 1});
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto character = first_character(text);
    if (!character) return false;
    text.remove_prefix(character->length);
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  append_printable(text, result);
  return result;
}

void append_printable(std::string_view text, std::string& result) {
  if (is_plain_ascii(text)) {
    result += text;
    return;
  }
  while (!text.empty()) {
    const auto character = first_character(text);
    if (character && !is_control(character->code)) {
      result += text.substr(0, character->length);
      text.remove_prefix(character->length);
    } else {
      result.append("\\x").append(to_hex(text.substr(0, 1)));
      text.remove_prefix(1);
    }
  }
}

std::string shell_quote(std::string_view word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain_in_shell)) return std::string(word);
  // Only the $'...' form can spell the bytes that printable() escapes.
  const bool needs_escapes = printable(word) != word;
  std::string quoted = needs_escapes ? "$'" : "'";
  for (const char c : word) {
    if (needs_escapes && (c == '\'' || c == '\\')) quoted += '\\';
    if (!needs_escapes && c == '\'') quoted += "'\\'";
    quoted += c;
  }
  return printable(quoted + '\'');
}

std::string shell_command(std::vector<std::string> words) {
  for (std::string& word : words) word = shell_quote(word);
  return join(words, " ");
}

}  // namespace pskit
