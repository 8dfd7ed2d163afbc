#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/text.hpp"

namespace pskit {

inline constexpr const char* kXmlNamespace = "urn:pskit";
// Beside a value that XML cannot hold, an attribute "k:NAME-hex" (for an element's text,
// "k:text-hex") keeps its exact bytes. The parser puts them back.
inline constexpr std::string_view kExactBytesSuffix = "-hex";

// An element as parsed. Names in our namespace start with "k:", whatever prefix the file used.
struct XmlNode {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  std::string text;
  std::vector<XmlNode> children;
  const std::string* file = nullptr;  // owned by the caller of the parser
  int line = 0;

  std::optional<std::string> attribute(std::string_view key) const;
  const std::string& required_attribute(std::string_view key) const;
  const XmlNode* child(std::string_view child_name) const;
  const XmlNode& required_child(std::string_view child_name) const;
  std::vector<const XmlNode*> children_named(std::string_view child_name) const;
  // Empty where there is no such child.
  std::string child_text(std::string_view child_name) const;

  // "FILE:LINE"
  std::string location() const { return fmt::format("{}:{}", *file, line); }

  template <typename... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) const {
    fail("{}: {}", location(), fmt::format(format, std::forward<Args>(args)...));
  }

  // `digits` is this element's text or one of its attributes.
  template <typename Integer>
  Integer integer(std::string_view digits, int base = 10) const {
    const auto value = parse_integer<Integer>(trim(digits), base);
    if (!value) reject("<{}> holds '{}' where a whole number belongs", name, digits);
    return *value;
  }
  template <typename Integer>
  std::optional<Integer> integer_attribute(std::string_view key) const {
    const auto digits = attribute(key);
    if (!digits) return std::nullopt;
    return integer<Integer>(*digits);
  }
  // Not negative.
  double real(std::string_view digits) const;
  // Of either sign.
  std::optional<double> real_attribute(std::string_view key) const;
};

}  // namespace pskit
