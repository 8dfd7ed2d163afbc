#include "libpsmeasure/record/pipeline/sample_book.hpp"

#include <array>

namespace pskit {

void SampleBook::add(const CompletedSample& sample) {
  ++samples_;
  weight_ += sample.weight;
  histogram_[sample.stack.front()] += sample.weight;
  if (sample.has_callers || !sample.region.empty()) add_stack(sample);
}

void SampleBook::add_stack(const CompletedSample& sample) {
  Stack stack{sample.region, sample.is_truncated, {}, sample.weight};
  stack.frames.reserve(sample.stack.size());
  for (auto frame = sample.stack.rbegin(); frame != sample.stack.rend(); ++frame) {
    stack.frames.push_back(stacks_.intern(*frame));
  }
  stacks_.add(std::move(stack));
}

CodeSamples SampleBook::describe(const ModuleTable& modules,
                                 std::vector<std::string>& notes) const {
  const StackTable<CodeLocation> stacks = stacks_.table();
  std::map<uint32_t, std::map<uint64_t, uint64_t>> counts;  // by module, then by offset
  for (const CodeLocation& frame : stacks.frames) counts[frame.module][frame.offset] = 0;
  for (const auto& [location, count] : histogram_) counts[location.module][location.offset] = count;

  CodeSamples code;
  std::map<CodeLocation, CodeAddress> addresses;
  for (const auto& [id, by_offset] : counts) {
    std::vector<uint64_t> pcs;
    for (const auto& [offset, count] : by_offset) pcs.push_back(offset);
    const auto index = static_cast<uint32_t>(code.modules.size());
    Module& module = code.modules.emplace_back(modules.describe(id, pcs, notes));

    std::map<uint64_t, uint64_t> by_pc;
    auto pc = pcs.begin();
    for (const auto& [offset, count] : by_offset) {
      if (!stacks.frames.empty()) addresses[{id, offset}] = {index, *pc};
      if (count > 0) by_pc[*pc] += count;
      ++pc;
    }
    for (const auto& [address, count] : by_pc) module.samples.push_back({address, count});
  }
  StackSums<CodeAddress> sums;
  sums.add(stacks, [&](const CodeLocation& frame) { return std::array{addresses.at(frame)}; });
  code.stacks = sums.table();
  return code;
}

}  // namespace pskit
