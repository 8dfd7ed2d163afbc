#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pskit {

// Builds an indented document in memory. Any bytes may be given as values: see kExactBytesSuffix.
//   xml.open("cache").attribute("level", 1).element("size", 48).close();
class XmlWriter {
 public:
  XmlWriter();
  ~XmlWriter();

  XmlWriter& open(const char* name);
  XmlWriter& close();

  template <typename Value>
  XmlWriter& attribute(const char* name, const Value& value) {
    return write_attribute(name, fmt::format("{}", value));
  }
  template <typename Value>
  XmlWriter& attribute_if(const char* name, const std::optional<Value>& value) {
    return value ? attribute(name, *value) : *this;
  }
  XmlWriter& attribute_if(const char* name, const std::string& value) {
    return value.empty() ? *this : attribute(name, value);
  }

  // Writes the open element's text, and closes it.
  template <typename Value>
  XmlWriter& text(const Value& value) {
    return write_text(fmt::format("{}", value));
  }
  template <typename Value>
  XmlWriter& element(const char* name, const Value& value) {
    return open(name).text(value);
  }

  std::string finish();

 private:
  XmlWriter& write_attribute(const char* name, const std::string& value);
  XmlWriter& write_text(const std::string& value);
  void write_exact_bytes(std::string_view name, const std::string& value);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pskit
