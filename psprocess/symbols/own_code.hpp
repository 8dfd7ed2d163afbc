#pragma once

#include <string_view>
#include <vector>

#include "common/pattern.hpp"
#include "libpsreport/model/category.hpp"

namespace pskit::psprocess {

// Tells the user's own code from that of the system, the language and the runtimes.
struct OwnCode {
  // Each is sought in the module's path, the source file's, and the function's name.
  std::vector<Pattern> own{};
  std::vector<Pattern> not_own{};

  // `file` is where the function itself is written, or else empty. `lacks_lines` is for one that
  // has none in a module that has some, as a statically linked library's.
  Category category_of(std::string_view module, std::string_view function, std::string_view file,
                       bool lacks_lines = false) const;
};

// Of a compiler, or of a library that is installed for all.
bool is_system_header(std::string_view file);

}  // namespace pskit::psprocess
