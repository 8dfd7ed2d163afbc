#pragma once

#include <optional>
#include <vector>

#include "libpsmeasure/system/process_info.hpp"

namespace pskit {

// A binary as the loader has put it into a process, for when its file cannot be opened. What is
// loaded includes the build ID, the unwind tables and the exported functions, but no other symbols.
class LoadedImage {
 public:
  // Empty where the process no longer has this mapping, or it is of no ELF file.
  static std::optional<LoadedImage> find(pid_t pid, const Mapping& mapping);

  // An ELF file with no sections, up to that size. What is not loaded is zero.
  std::vector<char> read(size_t most_bytes) const;
  // `image` is what read() gave.
  std::vector<Symbol> exported_functions(const std::vector<char>& image) const;

 private:
  LoadedImage(pid_t pid, uint64_t header) : pid_(pid), header_(header) {}

  pid_t pid_;
  uint64_t header_;  // its address
};

}  // namespace pskit
