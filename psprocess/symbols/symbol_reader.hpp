#pragma once

#include <deque>
#include <string>
#include <vector>

#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {

// Reads the symbols of code from libbfd. Their names live as long as this and the files do.
class SymbolReader {
 public:
  // The full table of `debug_file`, else of `object`, else its MiniDebugInfo; then the dynamic
  // symbols and the PLT's stubs.
  std::vector<CodeSymbol> read(const ObjectFile& object, const ObjectFile* debug_file);
  bool has_mini_debug_info() const { return has_mini_debug_info_; }

 private:
  void add_mini_debug_info(const ObjectFile& object, std::vector<CodeSymbol>& found);

  std::deque<std::string> names_;
  bool has_mini_debug_info_ = false;
};

}  // namespace pskit::psprocess
