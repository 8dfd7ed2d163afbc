#pragma once

#include <deque>
#include <string>
#include <vector>

#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {

// A symbol for each stub, such as "memcpy@plt", and "[plt]" for the linker's other code there.
// `full` is the file with the object's symbol table. The names are kept in `names`.
std::vector<CodeSymbol> plt_stubs(const ObjectFile& object, const ObjectFile& full,
                                  std::deque<std::string>& names);

// mold gives its stubs symbols of their own: "memcpy$plt".
inline bool is_molds_stub(std::string_view name) {
  return name.ends_with("$plt") || name.ends_with("$pltgot");
}

}  // namespace pskit::psprocess
