#include "libpsmeasure/record/processes/kernel_symbols.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "libpsmeasure/system/refusals.hpp"

namespace pskit {
namespace {

// kallsyms gives no sizes, so a function ends at the next symbol, or after this much.
constexpr uint64_t kLargestFunction = 1 << 20;

}  // namespace

std::vector<Symbol> KernelSymbols::name_and_rebase(std::vector<uint64_t>& addresses,
                                                   Caveats& caveats) {
  if (!symbols_) load();
  if (symbols_->empty()) {
    std::ranges::fill(addresses, 0);
    const auto [reason, fix] = explain_hidden_kernel();
    caveats.add(note(fmt::format("Kernel samples have no names: {}; {}.", reason, fix)));
    return {};
  }
  std::set<const Symbol*> used;
  for (uint64_t& address : addresses) {
    const auto next = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::start);
    if (next != symbols_->begin() && address - std::prev(next)->start < std::prev(next)->size) {
      used.insert(&*std::prev(next));
    }
    address = (address - text_start_) & kAddressMask;
  }
  std::vector<Symbol> named;
  named.reserve(used.size());
  for (const Symbol* symbol : used) {
    named.push_back({(symbol->start - text_start_) & kAddressMask, symbol->size, symbol->name});
  }
  return named;
}

// "ffffffff81000000 T _text", with "\t[module]" after a module's.
void KernelSymbols::load() {
  std::vector<Symbol>& symbols = symbols_.emplace();
  for (const std::string& line : split(read_system_file(path_), '\n')) {
    const std::vector<std::string> fields = words(line);
    if (fields.size() < 3 || !contains("tTwW", fields[1])) continue;
    const uint64_t address = parse_integer<uint64_t>(fields[0], 16).value_or(0);
    if (address == 0) continue;
    if (fields[2] == "_stext") text_start_ = address;
    symbols.push_back({address, kLargestFunction, fields[2]});
  }
  std::ranges::stable_sort(symbols, {}, &Symbol::start);
  for (size_t i = 0; i + 1 < symbols.size(); ++i) {
    symbols[i].size = std::min(kLargestFunction, symbols[i + 1].start - symbols[i].start);
  }
  if (text_start_ == 0 && !symbols.empty()) text_start_ = symbols.front().start;
}

}  // namespace pskit
