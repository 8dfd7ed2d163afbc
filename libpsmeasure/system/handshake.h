/* How a measured process finds memory that psrun shares with it. It is C, for the agent.
 *
 * An address reads "/proc/PID/fd/N KEY". It names a descriptor of psrun's, so the program gets none
 * of its own, and nothing is left behind if psrun is killed. But once psrun has ended, the path may
 * lead to any file of some other process. So the memory begins with the key, in 8 bytes. */
#ifndef PSKIT_HANDSHAKE_H
#define PSKIT_HANDSHAKE_H

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns a descriptor and sets `size`, or returns -1 where the address names no living psrun. */
static inline int open_shared_memory(const char* address, size_t* size) {
  char path[64] = "";
  const size_t length = strcspn(address, " ");
  if (strncmp(address, "/proc/", 6) != 0 || address[length] != ' ' || length >= sizeof path)
    return -1;
  memcpy(path, address, length);
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return -1;
  *size = (size_t)file.st_size;
  const int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return -1;
  uint64_t key = 0;
  if (pread(fd, &key, sizeof key, 0) == sizeof key && key == strtoull(address + length, NULL, 10))
    return fd;
  close(fd);
  return -1;
}

#endif
