/* Regions with known costs. Usage: regions SCENARIO */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

SPINNER(spin)

static pthread_barrier_t together;

/* A thread's regions take `scale` times 1,000 and 3,000 faults, and their parent 500 more. */
static void* nest(void* scale) {
  OK(ps_hwpc_region_begin("outer"));
  take_faults(500);
  fault_in_region("small", (long)scale * 1000);
  for (int i = 0; i < 3; ++i) fault_in_region("large", (long)scale * 1000);
  OK(ps_hwpc_region_end("outer"));
  return NULL;
}

static void* nest_together(void* scale) {
  pthread_barrier_wait(&together);
  return nest(scale);
}

static void threads(void) {
  pthread_t others[2];
  pthread_barrier_init(&together, NULL, 3);
  for (long i = 0; i < 2; ++i) pthread_create(&others[i], NULL, nest_together, (void*)(i + 2));
  nest_together((void*)1);
  for (int i = 0; i < 2; ++i) pthread_join(others[i], NULL);
}

static void forked(void) {
  fault_in_region("before", 1000);
  OK(ps_hwpc_region_begin("both"));
  const pid_t child = fork();
  fault_in_region(child == 0 ? "child" : "parent", child == 0 ? 3000 : 2000);
  OK(ps_hwpc_region_end("both"));
  if (child == 0) exit(0);
  int status = 0;
  wait(&status);
  OK(status);
}

static void timed(void) {
  spin(100);
  OK(ps_hwpc_region_begin("short"));
  spin(100);
  OK(ps_hwpc_region_begin("long"));
  spin(300);
  OK(ps_hwpc_region_end("long"));
  OK(ps_hwpc_region_end("short"));
}

static void misuse(void) {
  char name[2000] = "";
  EXPECT(ps_hwpc_region_begin(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_region_end(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_region_end("none"), PS_ERROR_UNBALANCED);
  EXPECT(ps_hwpc_region_begin(name), PS_ERROR_BAD_NAME);
  memset(name, 'x', 1025);
  EXPECT(ps_hwpc_region_begin(name), PS_ERROR_BAD_NAME);
  for (int i = 0; i < 256; ++i) OK(ps_hwpc_region_begin("deep"));
  EXPECT(ps_hwpc_region_begin("deep"), PS_ERROR_TOO_DEEP);
  EXPECT(ps_hwpc_region_end("other"), PS_ERROR_UNBALANCED);
  for (int i = 0; i < 256; ++i) OK(ps_hwpc_region_end("deep"));
  for (int i = 0; i < 6; ++i) {
    snprintf(name, sizeof name, "<a/%d>", i % 2);
    fault_in_region(name, 0);
  }
}

/* A daemon closes every descriptor, and its own files then get their numbers. */
static void closing(void) {
  fault_in_region("before", 1000);
  const int own = open("/proc/self/exe", O_RDONLY);
  for (int fd = own + 1; fd < 600; ++fd) close(fd);
  fault_in_region("after", 1000);
  dup2(own, 512);
  fault_in_region("after", 1000);
  OK(lseek(own, 0, SEEK_CUR));
}

static void* keep_marking(void* unused) {
  fault_in_region("busy", 0);
  pthread_barrier_wait(&together);
  for (;;) {
    ps_hwpc_region_begin("busy");
    ps_hwpc_region_end("busy");
    pthread_testcancel();
  }
  return unused;
}

/* Threads are cancelled, copied by fork, and left running at the exit, all while they mark. */
static void unruly(void) {
  pthread_t others[2];
  pthread_barrier_init(&together, NULL, 3);
  for (int i = 0; i < 2; ++i) pthread_create(&others[i], NULL, keep_marking, NULL);
  /* A thread allocates until its first mark is made. Unlike libc's, a sanitizer's malloc may stay
   * locked in a child that is forked meanwhile. */
  pthread_barrier_wait(&together);
  for (int i = 0; i < 10; ++i) {
    if (fork() == 0) {
      fault_in_region("child", 10);
      _exit(0);
    }
    int status = 0;
    wait(&status);
    OK(status);
  }
  pthread_cancel(others[0]);
  pthread_join(others[0], NULL);
  pthread_detach(others[1]);
  fault_in_region("last", 1000);
}

static void end_by(const char* how, const char* program) {
  fault_in_region("done", 1000);
  OK(ps_hwpc_region_begin("open"));
  take_faults(2000);
  if (strcmp(how, "kill") == 0) raise(SIGKILL);
  if (strcmp(how, "_exit") == 0) _exit(0);
  if (strcmp(how, "exec") == 0) execl(program, program, "nest", NULL);
  if (strcmp(how, "wait") == 0) getchar();
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "nest") == 0) nest((void*)1);
  if (strcmp(argv[1], "threads") == 0) threads();
  if (strcmp(argv[1], "fork") == 0) forked();
  if (strcmp(argv[1], "timed") == 0) timed();
  if (strcmp(argv[1], "misuse") == 0) misuse();
  if (strcmp(argv[1], "close") == 0) closing();
  if (strcmp(argv[1], "unruly") == 0) unruly();
  if (strcmp(argv[1], "code") == 0) puts(ps_strerror(ps_hwpc_region_begin("any")));
  if (argc > 2) end_by(argv[2], argv[0]);
  return 0;
}
