#pragma once

#include "libpshwpc/shadow_stack.hpp"
#include "libpsmeasure/record/sources/regions/board.hpp"

namespace pskit::api {

// One thread's count of calls for each caller and callee, used only by it.
class CallRecorder {
 public:
  CallRecorder(Board& board, board::Thread& thread) : board_(board), thread_(thread) {}

  void enter(const Frame& frame) noexcept;
  ShadowStack& stack() { return stack_; }

 private:
  bool add_pair(uintptr_t caller, uintptr_t callee) noexcept;
  bool grow() noexcept;
  void describe_code(uintptr_t address) noexcept;

  Board& board_;
  board::Thread& thread_;
  ShadowStack stack_;
  std::span<board::CallSlot> slots_;  // a power of two, and at most half full
  size_t pairs_ = 0;
};

}  // namespace pskit::api
