/* Copies the interrupted thread's registers and stack for psrun, which does the unwinding. */
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/agent.h"

enum { kSmallestPage = 4096, kParts = kStackCopyBytes / kSmallestPage };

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

/* The kernel does the copying, page by page, so the end of the stack stops it with no fault. */
static uint32_t copy_stack(uint64_t address, char* to) {
  struct iovec parts[kParts];
  for (size_t i = 0; i < kParts; ++i) {
    parts[i] = (struct iovec){(void*)address, kSmallestPage - address % kSmallestPage};
    address += parts[i].iov_len;
  }
  const struct iovec whole = {to, kStackCopyBytes};
  const long bytes = syscall(SYS_process_vm_readv, gettid(), &whole, 1L, parts, (long)kParts, 0L);
  return bytes > 0 ? (uint32_t)bytes : 0;
}

uint64_t capture_stack(struct Channel* channel, const void* context) {
  for (uint32_t i = 0; i < channel->stack_copies; ++i) {
    struct StackCopy* copy = stack_copy(channel, i);
    if (__atomic_exchange_n(&copy->is_taken, 1, __ATOMIC_ACQUIRE) != 0) continue;
    copy->bytes = copy_stack(copy_registers(context, copy->registers), copy->stack);
    return i + 1;
  }
  return 0;
}
