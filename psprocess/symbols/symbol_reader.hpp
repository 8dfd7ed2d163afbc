#pragma once

#include <cstdlib>
#include <memory>
#include <vector>

#include "psprocess/symbols/function_index.hpp"
#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {

// Reads the symbols of code from libbfd. Their names live as long as this and the files do.
class SymbolReader {
 public:
  // The full table of `debug_file`, else of `object`; then the dynamic symbols and the PLT's stubs.
  std::vector<CodeSymbol> read(const ObjectFile& object, const ObjectFile* debug_file);

 private:
  std::unique_ptr<void, decltype(&std::free)> stubs_{nullptr, std::free};
};

}  // namespace pskit::psprocess
