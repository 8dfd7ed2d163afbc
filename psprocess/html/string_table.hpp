#pragma once

#include <string>
#include <vector>

#include "libpsreport/model/interner.hpp"

namespace pskit::psprocess {

// The page holds each name, path and line of code once, and refers to it by number.
class StringTable {
 public:
  // The empty string is number 0.
  StringTable() { id_of(""); }

  size_t id_of(std::string_view text) { return strings_.intern(text); }
  std::vector<std::string> strings() const { return {strings_.begin(), strings_.end()}; }

 private:
  Interner<std::string> strings_;
};

}  // namespace pskit::psprocess
