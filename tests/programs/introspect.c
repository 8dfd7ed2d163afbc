/* Prints what a process inherits, after enough work to have been sampled. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "work.h"

SPINNER(spin)

int main(int argc, char** argv) {
  spin(30);
  for (int i = 0; i < argc; ++i) printf("argument %s\n", argv[i]);
  for (int fd = 0; fd < 1024; ++fd) {
    struct stat file;
    if (fstat(fd, &file) == 0) printf("descriptor %d, type %o\n", fd, file.st_mode & S_IFMT);
  }
  for (int resource = 0; resource < RLIMIT_NLIMITS; ++resource) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    printf("limit %d: %lu %lu\n", resource, limit.rlim_cur, limit.rlim_max);
  }
  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  for (int number = 1; number <= SIGRTMAX; ++number) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    printf("signal %d: blocked %d, default %d, ignored %d\n", number, sigismember(&mask, number),
           action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN);
  }
  printf("group %d, umask %o\n", getpgrp(), umask(0));
  return 0;
}
