/* gettid(), which glibc has only from 2.30. It is C, for the agent, and async-signal-safe. */
#ifndef PSKIT_THREAD_ID_H
#define PSKIT_THREAD_ID_H

#include <sys/syscall.h>
#include <unistd.h>

/* For a handler, and all that it calls, where pskit itself is built with ThreadSanitizer: it may
 * have interrupted that, and must not call into it. */
#define PSKIT_IN_HANDLER __attribute__((no_sanitize("thread")))

PSKIT_IN_HANDLER static inline pid_t current_tid(void) { return (pid_t)syscall(SYS_gettid); }

#endif
