#include "libpsmeasure/record/processes/fileless_symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "common/unwind_index.hpp"
#include "libpsmeasure/system/elf_file.hpp"

namespace pskit {
namespace {

// On x86-64, an entry point may be a bare jump to a function that has no symbol.
std::optional<uint64_t> jump_target(const ElfFile& file, const Symbol& symbol) {
  constexpr uint64_t kJumpBytes = 5;
  const std::string_view code =
      file.image().substr(std::min<size_t>(symbol.start, file.image().size()), symbol.size);
  if (code.size() < kJumpBytes || code.size() > kJumpBytes + 4 ||
      code[code.size() - kJumpBytes] != '\xe9')
    return std::nullopt;
  int32_t distance = 0;
  std::memcpy(&distance, code.data() + code.size() - sizeof distance, sizeof distance);
  return symbol.start + symbol.size + static_cast<uint64_t>(distance);
}

}  // namespace

std::vector<Symbol> one_name_each(std::vector<Symbol> symbols) {
  std::ranges::sort(symbols, {}, [](const Symbol& symbol) {
    return std::tuple(symbol.start, ~symbol.size, symbol.name.find_first_not_of('_'),
                      symbol.name.size(), std::string_view(symbol.name));
  });
  const auto are_aliases = [](const Symbol& a, const Symbol& b) { return a.start == b.start; };
  symbols.erase(std::unique(symbols.begin(), symbols.end(), are_aliases), symbols.end());
  return symbols;
}

// Where symbols overlap, the last one wins.
std::vector<Symbol> holders_of(const std::vector<uint64_t>& addresses,
                               const std::vector<Symbol>& symbols) {
  std::vector<const Symbol*> holders(addresses.size());
  for (const Symbol& symbol : symbols) {
    for (auto address = std::ranges::lower_bound(addresses, symbol.start);
         address != addresses.end() && *address - symbol.start < symbol.size; ++address) {
      holders[static_cast<size_t>(address - addresses.begin())] = &symbol;
    }
  }
  std::map<uint64_t, Symbol> used;
  for (const Symbol* symbol : holders) {
    if (symbol != nullptr) used[symbol->start] = *symbol;
  }
  std::vector<Symbol> result;
  result.reserve(used.size());
  for (auto& [start, symbol] : used) result.push_back(std::move(symbol));
  return result;
}

std::vector<Symbol> vdso_symbols(const std::vector<uint64_t>& addresses) {
  const auto file = ElfFile::open_vdso();
  if (!file) return {};
  std::map<uint64_t, std::string> names;
  for (const Symbol& symbol : file->functions()) {
    if (!symbol.name.starts_with("__")) continue;  // the plain aliases are libc's names too
    names[symbol.start] = symbol.name;
    if (const auto target = jump_target(*file, symbol)) names[*target] = symbol.name;
  }
  const std::string_view index = file->section_content(".eh_frame_hdr");
  std::vector<uint64_t> starts = function_starts(index, file->section_address(".eh_frame_hdr"));
  for (const auto& [start, name] : names) starts.push_back(start);
  starts.push_back(file->image().size());
  std::ranges::sort(starts);

  std::vector<Symbol> symbols;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    const auto name = names.find(starts[i]);
    symbols.push_back({starts[i], starts[i + 1] - starts[i],
                       name != names.end() ? name->second : fmt::format("vdso+{:#x}", starts[i])});
  }
  return holders_of(addresses, symbols);
}

}  // namespace pskit
