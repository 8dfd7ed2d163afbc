#pragma once

#include <string>

#include "common/unique_fd.hpp"

namespace pskit::psprocess {

// Holds texts for later: the first megabytes in memory, and the rest in a temporary file that has
// no name, and so is never left behind.
class Spool {
 public:
  struct Extent {
    size_t start = 0;
    size_t size = 0;
  };

  Extent add(const std::string& text);
  std::string text_at(Extent extent) const;

 private:
  std::string first_;
  UniqueFd rest_;
  size_t size_ = 0;
};

}  // namespace pskit::psprocess
