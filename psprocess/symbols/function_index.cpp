#include "psprocess/symbols/function_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/files.hpp"
#include "common/lists.hpp"
#include "psprocess/symbols/object_file.hpp"

namespace pskit::psprocess {
namespace {

// Of a function's aliases, people know malloc, not __libc_malloc.
auto rank_as_alias(const CodeSymbol& symbol) {
  return std::tuple(symbol.size == 0, symbol.name.find_first_not_of('_'), !symbol.is_global,
                    symbol.name.size(), symbol.name);
}

size_t hash_of(const CodeSymbol& symbol) { return std::hash<std::string_view>()(symbol.name); }

}  // namespace

FunctionIndex::FunctionIndex(std::vector<CodeSymbol> symbols) {
  std::ranges::sort(symbols, [](const CodeSymbol& a, const CodeSymbol& b) {
    return a.start != b.start ? a.start < b.start : rank_as_alias(a) < rank_as_alias(b);
  });
  for (size_t i = 1, first = 0; i < symbols.size(); ++i) {
    if (symbols[i].start != symbols[first].start) first = i;
    if (symbols[i].size != 0 && symbols[i].name != symbols[first].name)
      others_.push_back(symbols[i]);
  }
  keep_first_at_each_start(symbols);
  uint64_t furthest_end = 0;
  for (size_t i = 0; i < symbols.size(); ++i) {
    CodeSymbol symbol = symbols[i];
    if (symbol.size == 0) {
      if (symbol.start < furthest_end) continue;  // a label inside a function
      const uint64_t next = i + 1 < symbols.size() ? symbols[i + 1].start : UINT64_MAX;
      symbol.size = std::max(symbol.start, std::min(next, symbol.section_end)) - symbol.start;
    }
    furthest_end = std::max(furthest_end, symbol.start + symbol.size);
    symbols_.push_back(symbol);
    furthest_ends_.push_back(furthest_end);
    name_hashes_.push_back(hash_of(symbol));
  }
  std::ranges::sort(name_hashes_);
}

const CodeSymbol* FunctionIndex::find(uint64_t address) const {
  for (size_t i = count_up_to(address); i > 0 && furthest_ends_[i - 1] > address; --i) {
    if (address - symbols_[i - 1].start < symbols_[i - 1].size) return &symbols_[i - 1];
  }
  return nullptr;
}

std::string FunctionIndex::name_of(const CodeSymbol& symbol) const {
  std::string name = demangle(std::string(symbol.name));
  const auto twins = std::equal_range(name_hashes_.begin(), name_hashes_.end(), hash_of(symbol));
  if (symbol.unit.empty() || twins.second - twins.first < 2) {
    return name;
  }
  return fmt::format("{} [{}]", name, base_name(symbol.unit));
}

std::vector<std::string> FunctionIndex::other_names_of(const CodeSymbol& symbol) const {
  const std::string own = demangle(std::string(symbol.name));
  std::vector<std::string> names;
  for (auto other = std::ranges::lower_bound(others_, symbol.start, {}, &CodeSymbol::start);
       other != others_.end() && other->start == symbol.start; ++other) {
    // A constructor's symbols demangle alike, and C's aliases are weak, or start with '_'.
    const std::string name = demangle(std::string(other->name));
    const bool is_spelling = name == own || name.starts_with(own + ".") ||
                             (name == other->name && (other->is_weak || name.starts_with('_')));
    if (!is_spelling) add_once(names, name);
  }
  return names;
}

uint64_t FunctionIndex::start_of_gap(uint64_t address) const {
  const size_t count = count_up_to(address);
  return count == 0 ? 0 : furthest_ends_[count - 1];
}

uint64_t FunctionIndex::next_start(uint64_t address) const {
  const size_t count = count_up_to(address);
  return count < symbols_.size() ? symbols_[count].start : UINT64_MAX;
}

size_t FunctionIndex::count_up_to(uint64_t address) const {
  return static_cast<size_t>(std::ranges::upper_bound(symbols_, address, {}, &CodeSymbol::start) -
                             symbols_.begin());
}

}  // namespace pskit::psprocess
