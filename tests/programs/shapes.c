/* Awkward programs. In each, first() and second() use the same CPU time. Usage: shapes NAME */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "work.h"

SPINNER(first)
SPINNER(second)

static double thread_share;

static void* worker(void* name) {
  if (name != NULL) prctl(PR_SET_NAME, name);
  second(thread_share);
  return NULL;
}

static void in_threads(int count, double milliseconds_each, char* name) {
  pthread_t threads[400];
  thread_share = milliseconds_each;
  for (int i = 0; i < count; ++i) pthread_create(&threads[i], NULL, worker, name);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

static void in_child(void) {
  if (fork() == 0) {
    second(300);
    _exit(0);
  }
  wait(NULL);
}

/* The grandchild outlives its parent, and this process waits until it lets go of a pipe. */
static void in_orphan(void) {
  int ends[2];
  if (pipe(ends) != 0) abort();
  if (fork() == 0) {
    if (fork() == 0) second(300);
    _exit(0);
  }
  wait(NULL);
  close(ends[1]);
  char byte;
  if (read(ends[0], &byte, 1) != 0) abort();
  usleep(100000);
}

static void as_daemon(void) {
  for (int fd = 0; fd < 1024; ++fd) close(fd);
  if (chdir("/") != 0) abort();
  for (int number = 1; number < 32; ++number) signal(number, SIG_DFL);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  in_threads(1, 300, NULL);
}

int main(int argc, char** argv) {
  const char* shape = argv[argc - 1];
  if (strcmp(shape, "many") == 0) {
    in_threads(200, 20, NULL);
    return 0;
  }
  first(300);
  if (strcmp(shape, "parallel") == 0) in_threads(4, 75, NULL);
  if (strcmp(shape, "brief") == 0) in_threads(300, 1, NULL);
  if (strcmp(shape, "named") == 0) in_threads(1, 300, "a b<\xff\x1b");
  if (strcmp(shape, "fork") == 0) in_child();
  if (strcmp(shape, "orphan") == 0) in_orphan();
  if (strcmp(shape, "daemon") == 0) as_daemon();
  return 0;
}
