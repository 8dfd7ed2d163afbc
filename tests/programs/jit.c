/* Runs code that it has copied at run time, names it as a JIT compiler would, and prints the path
 * of each map. Usage: jit [reuse | at-exit | fork | container] */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "work.h"

__attribute__((section("copied"))) DISTINCT void original(long count) { LOOP(count); }
extern char __start_copied[], __stop_copied[];

enum { kSecondPlace = 1024, kArenaBytes = 4096 };
static char* arena;

static void name(size_t place, const char* text) {
  static pid_t writer;
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, writer == getpid() ? "a" : "w");
  if (map == NULL) exit(77);
  fprintf(map, "%lx %zx %s\n", (long)(arena + place), (size_t)(__stop_copied - __start_copied),
          text);
  fclose(map);
  if (writer != getpid()) dprintf(STDOUT_FILENO, "%s\n", path);
  writer = getpid();
}

static void run(size_t place, double milliseconds) {
  const double end = thread_milliseconds() + milliseconds;
  while (thread_milliseconds() < end) ((void (*)(long))(arena + place))(1000000);
}

int main(int argc, char** argv) {
  const char* how = argc > 1 ? argv[1] : "";
  arena = mmap(NULL, kArenaBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t place = 0; place <= kSecondPlace; place += kSecondPlace)
    memcpy(arena + place, __start_copied, (size_t)(__stop_copied - __start_copied));
  __builtin___clear_cache(arena, arena + kArenaBytes);
  if (mprotect(arena, kArenaBytes, PROT_READ | PROT_EXEC) != 0) return 77;

  if (strcmp(how, "reuse") == 0) {
    name(0, "first");
    run(0, 600);
    name(0, "second");
    run(0, 600);
    name(0, "never_run");
  } else if (strcmp(how, "at-exit") == 0) {
    run(0, 300);
    run(kSecondPlace, 300);
    name(0, "one");
    name(0, "other");
    name(kSecondPlace, "alone");
  } else if (strcmp(how, "fork") == 0) {
    name(0, "inherited");
    const pid_t child = fork();
    name(kSecondPlace, child == 0 ? "childs" : "parents");
    if (child == 0) run(0, 300);
    run(kSecondPlace, 300);
    wait(NULL);
  } else if (strcmp(how, "container") == 0) {
    if (unshare(CLONE_NEWPID | CLONE_NEWNS) != 0 ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("none", "/tmp", "tmpfs", 0, NULL) != 0) {
      return 1;
    }
    if (fork() != 0) return wait(NULL) < 0;
    name(0, "contained");
    run(0, 400);
  } else {
    name(0, "stale");
    name(0, "JS:*hot loop.js:1");
    run(0, 400);
  }
  return 0;
}
