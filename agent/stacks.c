/* Copies the interrupted thread's registers and stack for psrun, which does the unwinding. */
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/agent.h"

enum { kSmallestPage = 4096, kParts = kStackCopyBytes / kSmallestPage };

/* A function saves registers just below its frame pointer. */
enum { kBelowFramePointer = 256, kLargestStackBytes = 1 << 30 };
#if defined(__x86_64__)
enum { kFramePointer = 6 };
#else
enum { kFramePointer = 29 };
#endif

/* In the order of their DWARF numbers. Returns the stack pointer. */
static uint64_t copy_registers(const ucontext_t* context, uint64_t* registers) {
#if defined(__x86_64__)
  static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                              REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                              REG_R12, REG_R13, REG_R14, REG_R15};
  for (size_t i = 0; i < 16; ++i) registers[i] = (uint64_t)context->uc_mcontext.gregs[order[i]];
  return registers[7];
#else
  for (size_t i = 0; i < 31; ++i) registers[i] = context->uc_mcontext.regs[i];
  return registers[31] = context->uc_mcontext.sp;
#endif
}

/* A signal that became due during a page fault comes before the instruction runs again. x86 then
 * has its resume flag set; AArch64 does not tell. */
static bool is_at_fault(const ucontext_t* context) {
#if defined(__x86_64__)
  return (context->uc_mcontext.gregs[REG_EFL] & 0x10000) != 0;
#else
  (void)context;
  return false;
#endif
}

/* The kernel does the copying, page by page, so the end of the stack stops it with no fault. */
static uint32_t copy_memory(uint64_t address, char* to, size_t size) {
  struct iovec parts[kParts];
  for (size_t i = 0; i < kParts; ++i) {
    parts[i] = (struct iovec){(void*)address, kSmallestPage - address % kSmallestPage};
    address += parts[i].iov_len;
  }
  const struct iovec whole = {to, size};
  const long count = size < kStackCopyBytes ? (long)(size / kSmallestPage) + 1 : kParts;
  const long bytes = syscall(SYS_process_vm_readv, current_tid(), &whole, 1L, parts, count, 0L);
  return bytes > 0 ? (uint32_t)bytes : 0;
}

static const struct Window* add_window(struct StackCopy* copy, uint64_t address) {
  struct Window* window = &copy->windows[copy->window_count++];
  window->address = address;
  window->bytes = copy_memory(address, window->memory, kWindowBytes);
  return window;
}

/* The far end of a frame of varying size moves, so psrun cannot ask for it. But such a frame has a
 * frame pointer. If the register holds something else, a window is wasted, and no more. */
static void copy_far_frames(struct StackCopy* copy, uint64_t stack_pointer) {
  const char* memory = copy->stack;
  uint64_t start = stack_pointer;
  uint64_t bytes = copy->bytes;
  uint64_t frame = copy->registers[kFramePointer];
  while (frame - stack_pointer < kLargestStackBytes && frame % 8 == 0) {
    if (frame - start + 16 > bytes) {
      if (copy->window_count == kFrameWindows) return;
      const struct Window* window = add_window(copy, frame - kBelowFramePointer);
      memory = window->memory;
      start = window->address;
      bytes = window->bytes;
      if (frame - start + 16 > bytes) return;
    }
    const uint64_t next = *(const uint64_t*)(memory + (frame - start));
    if (next <= frame) return;
    frame = next;
  }
}

static void copy_wanted_pages(struct StackCopy* copy, const struct Channel* channel) {
  const uint64_t* wanted = channel->wanted_pages[task_ids().tid % kWantedLists];
  for (size_t i = 0; i < kWantedPages; ++i) {
    const uint64_t page = __atomic_load_n(&wanted[i], __ATOMIC_RELAXED);
    if (page != 0) add_window(copy, page);
  }
}

uint64_t capture_stack(struct Channel* channel, const void* context) {
  for (uint32_t i = 0; i < channel->stack_copies; ++i) {
    struct StackCopy* copy = stack_copy(channel, i);
    if (__atomic_exchange_n(&copy->is_taken, 1, __ATOMIC_ACQUIRE) != 0) continue;
    const uint64_t stack_pointer = copy_registers(context, copy->registers);
    copy->is_at_fault = is_at_fault(context);
    copy->bytes = copy->window_count = 0;
    if (channel->copies_only_registers) return i + 1;
    copy->bytes = copy_memory(stack_pointer, copy->stack, kStackCopyBytes);
    copy_far_frames(copy, stack_pointer);
    copy_wanted_pages(copy, channel);
    return i + 1;
  }
  return 0;
}
