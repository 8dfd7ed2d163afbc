#pragma once

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "libpsreport/model/report.hpp"

namespace pskit {

// Adds up the samples of equal stacks, and keeps each frame and each stack once.
template <typename Frame>
class StackSums {
 public:
  uint32_t intern(const Frame& frame) {
    return ids_.try_emplace(frame, static_cast<uint32_t>(ids_.size())).first->second;
  }

  // Its frames come from intern().
  void add(Stack stack) {
    const uint64_t samples = std::exchange(stack.samples, 0);
    uint64_t& sum = sums_[std::move(stack)];
    sum = checked_sum(sum, samples);
  }

  // `translate` turns one of the table's frames into a range of ours, outermost first.
  template <typename Other, typename Translate>
  void add(const StackTable<Other>& table, const Translate& translate) {
    std::vector<std::vector<uint32_t>> own(table.frames.size());
    for (size_t i = 0; i < own.size(); ++i) {
      for (const Frame& frame : translate(table.frames[i])) own[i].push_back(intern(frame));
    }
    for (const Stack& stack : table.stacks) {
      Stack translated{stack.region, stack.is_truncated, {}, stack.samples};
      for (const uint32_t frame : stack.frames) {
        translated.frames.insert(translated.frames.end(), own[frame].begin(), own[frame].end());
      }
      add(std::move(translated));
    }
  }

  void add(const StackTable<Frame>& table) {
    add(table, [](const Frame& frame) { return std::vector{frame}; });
  }

  // Frames and stacks are sorted, so the order of adding does not show.
  StackTable<Frame> table() const {
    StackTable<Frame> table;
    std::vector<uint32_t> place(ids_.size());
    for (const auto& [frame, id] : ids_) {
      place[id] = static_cast<uint32_t>(table.frames.size());
      table.frames.push_back(frame);
    }
    for (const auto& [stack, samples] : sums_) {
      Stack& own = table.stacks.emplace_back(stack);
      own.samples = samples;
      for (uint32_t& frame : own.frames) frame = place[frame];
    }
    std::sort(table.stacks.begin(), table.stacks.end());
    return table;
  }

 private:
  std::map<Frame, uint32_t> ids_;
  std::map<Stack, uint64_t> sums_;
};

}  // namespace pskit
