#pragma once

#include <cstddef>
#include <cstdint>

namespace pskit::api {

// What a hook of -finstrument-functions knows of the function that called it.
struct Frame {
  uintptr_t function = 0;
  // These two are of the function's real frame, which it shares with any that it is inlined into.
  uintptr_t return_address = 0;
  uintptr_t stack_pointer = 0;
  uintptr_t hook_site = 0;  // differs for each inlined copy
};

// The instrumented functions that the calling thread is in. A return address cannot name the caller
// of an inlined function; this can. longjmp, and exceptions under clang, leave functions with no
// call of the exit hook, so each entry first drops the frames that are gone.
class ShadowStack {
 public:
  ShadowStack();
  ShadowStack(const ShadowStack&) = delete;
  ShadowStack& operator=(const ShadowStack&) = delete;
  ~ShadowStack();

  // Returns the caller, or 0 for none. These two are safe in a signal handler.
  uintptr_t enter(const Frame& frame) noexcept;
  void leave(uintptr_t function, uintptr_t return_address) noexcept;

  // For a forked child.
  void swap(ShadowStack& other) noexcept;

 private:
  void drop_dead_frames(const Frame& entering) noexcept;
  bool is_on_stack(uintptr_t address) const { return address - stack_start_ < stack_bytes_; }
  bool grow() noexcept;

  Frame* frames_ = nullptr;
  size_t depth_ = 0;
  size_t capacity_ = 0;
  uintptr_t stack_start_ = 0;
  size_t stack_bytes_ = 0;
};

}  // namespace pskit::api
