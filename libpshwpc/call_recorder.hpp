#pragma once

#include "libpshwpc/shadow_stack.hpp"
#include "libpsmeasure/record/sources/regions/region_memory.hpp"

namespace pskit::api {

// One thread's count of calls for each caller and callee, used only by it.
class CallRecorder {
 public:
  CallRecorder(RegionMemory& memory, layout::Thread& thread) : memory_(memory), thread_(thread) {}

  void enter(const Frame& frame) noexcept;
  ShadowStack& stack() { return stack_; }

 private:
  bool add_pair(uintptr_t caller, uintptr_t callee) noexcept;
  bool grow() noexcept;
  void describe_code(uintptr_t address) noexcept;

  RegionMemory& memory_;
  layout::Thread& thread_;
  ShadowStack stack_;
  std::span<layout::CallSlot> slots_;  // a power of two, and at most half full
  size_t pairs_ = 0;
};

}  // namespace pskit::api
