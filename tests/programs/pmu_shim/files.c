/* What /proc and /sys say of the made-up machine. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

/* `buffer` has PATH_MAX bytes. */
static const char* made_up(const char* path, char* buffer) {
  const char* root = getenv("PMU_SHIM_ROOT");
  if (root == NULL || (strncmp(path, "/proc/", 6) != 0 && strncmp(path, "/sys/", 5) != 0))
    return path;
  snprintf(buffer, PATH_MAX, "%s%s", root, path);
  return access(buffer, F_OK) == 0 ? buffer : path;
}

static int open_in(int folder, const char* path, int flags, va_list list) {
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = has_mode ? va_arg(list, mode_t) : 0;
  if (strcmp(path, "/sys/devices/system/cpu/online") == 0 && getenv("PMU_SHIM_CPUS") != NULL) {
    const int fd = memfd_create("online", MFD_CLOEXEC);
    dprintf(fd, "0-%ld\n", number_in("PMU_SHIM_CPUS", 0) - 1);
    lseek(fd, 0, SEEK_SET);
    return fd;
  }
  char buffer[PATH_MAX];
  return NEXT(openat)(folder, made_up(path, buffer), flags, mode);
}

int open(const char* path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  const int fd = open_in(AT_FDCWD, path, flags, list);
  va_end(list);
  return fd;
}

int openat(int folder, const char* path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  const int fd = open_in(folder, path, flags, list);
  va_end(list);
  return fd;
}

FILE* fopen(const char* path, const char* mode) {
  char buffer[PATH_MAX];
  return NEXT(fopen)(made_up(path, buffer), mode);
}

DIR* opendir(const char* path) {
  char buffer[PATH_MAX];
  return NEXT(opendir)(made_up(path, buffer));
}

#if __GLIBC_PREREQ(2, 33)
int stat(const char* path, struct stat* status) {
  char buffer[PATH_MAX];
  return NEXT(stat)(made_up(path, buffer), status);
}
#else
int __xstat(int version, const char* path, struct stat* status) {
  char buffer[PATH_MAX];
  return NEXT(__xstat)(version, made_up(path, buffer), status);
}
#endif
