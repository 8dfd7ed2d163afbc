#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pskit::psprocess {

// A symbol of code. Its texts belong to whoever read it.
struct CodeSymbol {
  uint64_t start = 0;
  uint64_t size = 0;  // 0 where it states none
  std::string_view name;
  uint64_t section_end = 0;
  bool is_global = false;
  std::string_view unit{};  // the source file of a local symbol
  bool is_weak = false;
};

// `items` are sorted by their start.
template <typename Item>
void keep_first_at_each_start(std::vector<Item>& items) {
  items.erase(std::unique(items.begin(), items.end(),
                          [](const Item& a, const Item& b) { return a.start == b.start; }),
              items.end());
}

// Finds the symbol that holds an address. A symbol with a size holds just that much; one without
// extends to the next, within its section.
class FunctionIndex {
 public:
  explicit FunctionIndex(std::vector<CodeSymbol> symbols);

  // Null where no symbol holds it.
  const CodeSymbol* find(uint64_t address) const;
  // Demangled. Static functions that share a name are told apart as "name [file.c]".
  std::string name_of(const CodeSymbol& symbol) const;
  // Of the functions that share its code, without the mere spellings of one name, such as
  // __libc_malloc for malloc.
  std::vector<std::string> other_names_of(const CodeSymbol& symbol) const;
  bool has_shared_code() const { return !others_.empty(); }
  // The end of the last symbol before the address.
  uint64_t start_of_gap(uint64_t address) const;
  // Of the first symbol after it, which may lie within the one that holds it.
  uint64_t next_start(uint64_t address) const;

 private:
  size_t count_up_to(uint64_t address) const;

  std::vector<CodeSymbol> symbols_;      // by start, one for each start, each with a size
  std::vector<CodeSymbol> others_;       // by start: those that lost theirs to one of symbols_
  std::vector<uint64_t> furthest_ends_;  // of each symbol and all before it
  std::vector<size_t> name_hashes_;      // sorted
};

}  // namespace pskit::psprocess
