/* The ids by which psrun knows a thread. In an inner PID namespace they are not what getpid() and
 * gettid() give; to psrun, those would be some other process. It is C, for the agent. */
#ifndef PSKIT_OUTER_IDS_H
#define PSKIT_OUTER_IDS_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libpsmeasure/system/thread_id.h"

struct TaskIds {
  pid_t pid; /* 0 where they cannot be known */
  pid_t tid;
};

/* All zero, it is this process's own. */
struct PsrunsNamespace {
  bool is_outer;
  dev_t proc;         /* the /proc that showed psrun; another would count from another namespace */
  char directory[24]; /* psrun's, in that */
};

enum { kStatusBytes = 4096 };

/* `text` has kStatusBytes. Raw system calls, since libc's are cancellation points. */
static inline void read_status(const char* directory, char* text) {
  snprintf(text, kStatusBytes, "%s/status", directory);
  const long fd = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
  const long size = fd >= 0 ? syscall(SYS_read, fd, text, kStatusBytes - 1L) : 0;
  text[size > 0 ? size : 0] = '\0';
  if (fd >= 0) syscall(SYS_close, fd);
}

/* Such a line has an id for each namespace, from that of /proc inwards. 0 past the last. */
static inline pid_t id_in_status(const char* text, const char* label, int place) {
  const char* at = strstr(text, label);
  if (at == NULL) return 0;
  at += strlen(label);
  for (; place > 0 && *at == '\t'; --place) at += 1 + strcspn(at + 1, "\t\n");
  return *at == '\t' ? (pid_t)strtol(at, NULL, 10) : 0;
}

/* `address` has just led open_shared_memory() to psrun. */
static inline void find_psruns_namespace(struct PsrunsNamespace* found, const char* address) {
  const size_t length = strlen("/proc/") + strcspn(address + strlen("/proc/"), "/");
  snprintf(found->directory, sizeof found->directory, "%.*s", (int)length, address);
  char path[sizeof found->directory + 8];
  snprintf(path, sizeof path, "%s/ns/pid", found->directory);
  struct stat psruns;
  struct stat own;
  found->is_outer = stat(path, &psruns) == 0 && stat("/proc/self/ns/pid", &own) == 0 &&
                    psruns.st_ino != own.st_ino;
  found->proc = stat("/proc", &own) == 0 ? own.st_dev : 0;
}

/* In the child. A parent that it cannot see is in an outer namespace. */
static inline void follow_fork(struct PsrunsNamespace* psruns) {
  psruns->is_outer = psruns->is_outer || getppid() == 0;
}

PSKIT_IN_HANDLER static inline struct TaskIds own_ids(void) {
  const struct TaskIds ids = {getpid(), current_tid()};
  return ids;
}

/* Of the calling thread, where psrun's namespace is an outer one. Inlined, it would put its large
 * frame into a signal handler. */
__attribute__((noinline, unused)) static struct TaskIds outer_ids(
    const struct PsrunsNamespace* psruns) {
  struct TaskIds ids = {0, 0};
  struct stat proc;
  if (stat("/proc", &proc) != 0 || proc.st_dev != psruns->proc) return ids;
  char text[kStatusBytes];
  read_status(psruns->directory, text);
  int place = -1;
  while (id_in_status(text, "\nNSpid:", place + 1) != 0) ++place;
  if (place < 0) return ids;
  read_status("/proc/thread-self", text);
  ids.tid = id_in_status(text, "\nNSpid:", place);
  if (ids.tid != 0) ids.pid = id_in_status(text, "\nNStgid:", place);
  return ids;
}

#endif
