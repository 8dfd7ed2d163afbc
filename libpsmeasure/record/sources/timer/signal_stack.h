/* A stack for the sampling signal, one for each thread.
 *
 * The kernel needs 3 KB or more to deliver a signal. A coroutine, a small thread or a small
 * alternate stack may not have that to spare, so the sampler brings a stack of its own. But a
 * thread has only one alternate stack. Where the program's is small, the sampler's stands in for
 * it, and the program's own handlers run there too. A roomy one is left in place, since the
 * runtimes that have one may depend on its address.
 *
 * It is C, and makes raw system calls, which no sanitizer intercepts. */
#ifndef PSKIT_TIMER_SIGNAL_STACK_H
#define PSKIT_TIMER_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  kRoomyStackBytes = 64 * 1024,
  kSignalStackBytes = 256 * 1024,
  kStackGuardBytes = 64 * 1024 /* the largest page */
};

struct SignalStack {
  char* base;       /* null where the thread has none */
  stack_t programs; /* what it stands in for */
};

static inline stack_t installed_signal_stack(void) {
  stack_t installed = {NULL, SS_DISABLE, 0};
  syscall(SYS_sigaltstack, NULL, &installed);
  return installed;
}

static inline bool is_signal_stack(const struct SignalStack* own, stack_t stack) {
  return own->base != NULL && stack.ss_sp == own->base;
}

/* False, with errno set, where there is no memory. */
static inline bool map_signal_stack(struct SignalStack* own) {
  if (own->base != NULL) return true;
  const long size = kStackGuardBytes + kSignalStackBytes;
  const long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
  const long start = syscall(SYS_mmap, NULL, size, (long)PROT_NONE, flags, -1L, 0L);
  if (start == -1) return false;
  char* base = (char*)start + kStackGuardBytes;
  if (syscall(SYS_mprotect, base, (long)kSignalStackBytes, (long)(PROT_READ | PROT_WRITE)) != 0) {
    syscall(SYS_munmap, start, size);
    return false;
  }
  own->base = base;
  return true;
}

/* Installs it, unless the thread has a roomy one. A disabled stack has size 0. */
static inline void install_signal_stack(struct SignalStack* own) {
  const stack_t installed = installed_signal_stack();
  if (installed.ss_size >= kRoomyStackBytes) return;
  const stack_t stand_in = {own->base, installed.ss_flags & ~(SS_DISABLE | SS_ONSTACK),
                            kSignalStackBytes};
  if (syscall(SYS_sigaltstack, &stand_in, NULL) == 0) own->programs = installed;
}

/* Gives the program's back. False where a handler is running on ours. */
static inline bool uninstall_signal_stack(const struct SignalStack* own) {
  return !is_signal_stack(own, installed_signal_stack()) ||
         syscall(SYS_sigaltstack, &own->programs, NULL) == 0;
}

static inline void unmap_signal_stack(struct SignalStack* own) {
  if (own->base == NULL || !uninstall_signal_stack(own)) return;
  syscall(SYS_munmap, own->base - kStackGuardBytes, (long)kStackGuardBytes + kSignalStackBytes);
  own->base = NULL;
}

#endif
