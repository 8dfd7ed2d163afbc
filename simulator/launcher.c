/* Starts the tool that lies beside it, for psrun and again at each exec. It stands in for the
 * command `valgrind`, so that an installed pskit needs nothing of the system's Valgrind. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpsmeasure/record/sources/simulated/channel.h"

enum { kCannotExecute = 126 };

static bool is_32_bit(const char* program) {
  unsigned char start[EI_NIDENT] = {0};
  const int fd = open(program, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const bool is_whole = read(fd, start, sizeof start) == sizeof start;
  close(fd);
  return is_whole && memcmp(start, ELFMAG, SELFMAG) == 0 && start[EI_CLASS] == ELFCLASS32;
}

int main(int count, char** arguments) {
  static const char kLogOption[] = "--log-fd=";
  int log = -1;
  int program = 1;
  for (; program < count && arguments[program][0] == '-'; ++program) {
    if (strncmp(arguments[program], kLogOption, strlen(kLogOption)) == 0)
      log = (int)strtol(arguments[program] + strlen(kLogOption), NULL, 10);
  }
  if (program < count && is_32_bit(arguments[program])) {
    dprintf(log, PSKIT_LOG_32_BIT "\n");
    close(log);
    execv(arguments[program], arguments + program);
    perror(arguments[program]);
    return kCannotExecute;
  }

  char own[PATH_MAX] = "";
  char tool[PATH_MAX + sizeof PSKIT_TOOL_NAME];
  if (readlink("/proc/self/exe", own, sizeof own - 1) < 0) {
    perror("psrun: the simulator needs /proc");
    return kCannotExecute;
  }
  snprintf(tool, sizeof tool, "%.*s/" PSKIT_TOOL_NAME, (int)(strrchr(own, '/') - own), own);
  setenv("VALGRIND_LAUNCHER", own, 1);
  execv(tool, arguments);
  perror(tool);
  return kCannotExecute;
}
