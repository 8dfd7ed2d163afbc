/* Uses up its descriptors, and then 200 ms of CPU time in a library. Usage: no_descriptors LIBRARY
 * [wait]. With "wait" it stops its parent first, and leaves it to the test to continue that. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc > 2) {
    printf("%d\n", getpid());
    fflush(stdout);
    kill(getppid(), SIGSTOP);
  }
  void (*in_library)(double) = (void (*)(double))dlsym(dlopen(argv[1], RTLD_NOW), "in_library");
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
  in_library(200);
  return 0;
}
