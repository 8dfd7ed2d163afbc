#include "psprocess/analysis/code_sum.hpp"

#include <algorithm>
#include <array>

#include "common/text.hpp"

namespace pskit::psprocess {
namespace {

bool is_in_order(const std::vector<Sample>& samples) {
  return std::ranges::adjacent_find(samples, std::greater_equal(), &Sample::pc) == samples.end();
}

void add_renumbered(const StackTable<CodeAddress>& table, const std::vector<uint32_t>& modules,
                    StackSums<CodeAddress>& sums) {
  sums.add(table, [&](const CodeAddress& frame) {
    return std::array{CodeAddress{modules.at(frame.module), frame.pc}};
  });
}

}  // namespace

void CodeSum::add(CodeSamples code) {
  std::vector<uint32_t> ids;
  for (Module& module : code.modules) {
    const auto [entry, is_new] = modules_.try_emplace(module.identity());
    ModuleSum& sum = entry->second;
    // A module that comes only once, in order, stays as it is.
    if (!is_new || !is_in_order(module.samples)) {
      for (std::vector<Sample>* samples : {&sum.module.samples, &module.samples}) {
        for (const Sample& sample : std::exchange(*samples, {})) {
          uint64_t& count = sum.samples[sample.pc];
          count = checked_sum(count, sample.count);
        }
      }
    }
    for (Symbol& symbol : std::exchange(module.symbols, {})) {
      sum.symbols.try_emplace(symbol.start, std::move(symbol));
    }
    if (is_new) {
      sum.id = static_cast<uint32_t>(modules_.size() - 1);
      sum.module = std::move(module);
    }
    ids.push_back(sum.id);
  }
  add_renumbered(code.stacks, ids, stacks_);

  if (!code.source) return;
  for (SourceLine& line : code.source->lines) lines_.add(std::move(line));
  named_stacks_.add(code.source->stacks);
  for (const std::string& reader : split(code.source->line_reader, ',')) {
    line_readers_.emplace(trim(reader));
  }
  if (code.source->line_reader.empty()) line_readers_.emplace("unknown");
  notes_.insert(code.source->notes.begin(), code.source->notes.end());
}

CodeSamples CodeSum::result() const {
  CodeSamples code;
  std::vector<uint32_t> places(modules_.size());
  for (const auto& [identity, sum] : modules_) {
    places[sum.id] = static_cast<uint32_t>(code.modules.size());
    Module& module = code.modules.emplace_back(sum.module);
    for (const auto& [start, symbol] : sum.symbols) module.symbols.push_back(symbol);
    for (const auto& [pc, count] : sum.samples) module.samples.push_back({pc, count});
    if (!sum.samples.empty()) std::ranges::sort(module.samples, {}, &Sample::pc);
  }
  StackSums<CodeAddress> stacks;
  add_renumbered(stacks_.table(), places, stacks);
  code.stacks = stacks.table();
  if (line_readers_.empty()) return code;
  code.source = {join({line_readers_.begin(), line_readers_.end()}, ", "),
                 lines_.lines(),
                 {notes_.begin(), notes_.end()},
                 named_stacks_.table()};
  return code;
}

}  // namespace pskit::psprocess
