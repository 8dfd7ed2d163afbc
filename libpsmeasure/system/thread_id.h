/* gettid(), which glibc has only from 2.30. It is C, for the agent, and async-signal-safe. */
#ifndef PSKIT_THREAD_ID_H
#define PSKIT_THREAD_ID_H

#include <sys/syscall.h>
#include <unistd.h>

/* A handler that has interrupted ThreadSanitizer must not call into it. */
__attribute__((no_sanitize("thread"))) static inline pid_t current_tid(void) {
  return (pid_t)syscall(SYS_gettid);
}

#endif
