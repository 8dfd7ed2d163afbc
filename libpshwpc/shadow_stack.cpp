#include "libpshwpc/shadow_stack.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace pskit::api {
namespace {

constexpr size_t kFirstCapacity = 512;

// A call leaves its return address between its own stack pointer and its caller's: at the top on
// x86-64, and near the bottom on AArch64, where it may be signed in its upper bits.
__attribute__((no_sanitize("address", "thread"))) bool is_called_from(const Frame& callee,
                                                                      const Frame& caller) {
  const auto* low = reinterpret_cast<const uintptr_t*>(callee.stack_pointer);
  const auto* high = reinterpret_cast<const uintptr_t*>(caller.stack_pointer);
  while (low < high) {
#ifdef __aarch64__
    if (((*low++ ^ callee.return_address) << 16U) == 0) return true;
#else
    if (*--high == callee.return_address) return true;
#endif
  }
  return false;
}

}  // namespace

ShadowStack::ShadowStack() {
  pthread_attr_t attributes;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return;
  void* start = nullptr;
  ::pthread_attr_getstack(&attributes, &start, &stack_bytes_);
  ::pthread_attr_destroy(&attributes);
  stack_start_ = reinterpret_cast<uintptr_t>(start);
}

ShadowStack::~ShadowStack() {
  if (frames_ != nullptr) ::munmap(frames_, capacity_ * sizeof(Frame));
}

uintptr_t ShadowStack::enter(const Frame& frame) noexcept {
  drop_dead_frames(frame);
  // With no room, its callees could be credited to the wrong caller: better to know none.
  if (depth_ == capacity_ && !grow()) return depth_ = 0;
  const uintptr_t caller = depth_ > 0 ? frames_[depth_ - 1].function : 0;
  frames_[depth_++] = frame;
  return caller;
}

void ShadowStack::leave(uintptr_t function, uintptr_t return_address) noexcept {
  for (size_t depth = depth_; depth-- > 0;) {
    if (frames_[depth].function == function && frames_[depth].return_address == return_address) {
      depth_ = depth;
      return;
    }
  }
}

void ShadowStack::swap(ShadowStack& other) noexcept {
  std::swap(frames_, other.frames_);
  std::swap(depth_, other.depth_);
  std::swap(capacity_, other.capacity_);
}

void ShadowStack::drop_dead_frames(const Frame& entering) noexcept {
  // Nothing can be told of a coroutine's stack, or a signal handler's own.
  if (!is_on_stack(entering.stack_pointer)) return;
  for (; depth_ > 0; --depth_) {
    const Frame& top = frames_[depth_ - 1];
    if (!is_on_stack(top.stack_pointer)) return;
    if (top.stack_pointer < entering.stack_pointer) continue;
    if (top.return_address == entering.return_address) break;
    if (is_called_from(entering, top)) return;
  }
  // What is left may share its real frame with the entering function. If that very copy of it is
  // there already, the thread jumped out of it, and now calls it again.
  for (size_t depth = depth_;
       depth-- > 0 && frames_[depth].stack_pointer == entering.stack_pointer;) {
    if (frames_[depth].hook_site == entering.hook_site) depth_ = depth;
  }
}

// Not with malloc, which may be the function that is being entered.
bool ShadowStack::grow() noexcept {
  const size_t capacity = std::max(kFirstCapacity, 2 * capacity_);
  const int programs_errno = errno;
  void* memory = ::mmap(nullptr, capacity * sizeof(Frame), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  errno = programs_errno;
  if (memory == MAP_FAILED) return false;
  std::copy_n(frames_, depth_, static_cast<Frame*>(memory));
  if (frames_ != nullptr) ::munmap(frames_, capacity_ * sizeof(Frame));
  frames_ = static_cast<Frame*>(memory);
  capacity_ = capacity;
  return true;
}

}  // namespace pskit::api
