#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace pskit::psprocess {

// The page holds each name, path and line of code once, and refers to it by number.
class StringTable {
 public:
  // The empty string is number 0.
  StringTable() { id_of(""); }

  size_t id_of(const std::string& text) {
    const auto [entry, is_new] = ids_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return entry->second;
  }

  const std::vector<std::string>& strings() const { return strings_; }

 private:
  std::unordered_map<std::string, size_t> ids_;
  std::vector<std::string> strings_;
};

}  // namespace pskit::psprocess
