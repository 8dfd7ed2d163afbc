/* The program sees the alternate signal stack that it set, while the agent's may stand in for it.
 */
#include "agent/agent.h"
#include "libpsmeasure/record/sources/timer/signal_stack.h"

static AGENT_THREAD_LOCAL struct SignalStack own_stack;

bool provide_signal_stack(void) {
  if (!map_signal_stack(&own_stack)) return false;
  install_signal_stack(&own_stack);
  return true;
}

void release_signal_stack(void) { unmap_signal_stack(&own_stack); }

/* A handler that asks is told where it really runs: AddressSanitizer cleans up that memory. */
static stack_t stack_for_program(void) {
  const stack_t installed = installed_signal_stack();
  const bool is_hidden =
      is_signal_stack(&own_stack, installed) && (installed.ss_flags & SS_ONSTACK) == 0;
  return is_hidden ? own_stack.programs : installed;
}

/* The kernel checks the program's stack by installing it. No signal may land there meanwhile. */
static int change_stack(const stack_t* stack) {
  const uint64_t all = UINT64_MAX;
  uint64_t mask = 0;
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &all, &mask, sizeof mask);
  const long result = syscall(SYS_sigaltstack, stack, NULL);
  if (result == 0) install_signal_stack(&own_stack);
  syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &mask, NULL, sizeof mask);
  return (int)result;
}

AGENT_EXPORT int sigaltstack(const stack_t* stack, stack_t* before) {
  if (own_stack.base == NULL) return (int)syscall(SYS_sigaltstack, stack, before);
  const stack_t previous = stack_for_program();
  if (stack != NULL && change_stack(stack) != 0) return -1;
  if (before != NULL) *before = previous;
  return 0;
}
