/* Threads whose times in each state are known. The argument chooses which; each prints what it has
 * measured of itself, in seconds. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "work.h"

enum { kStepMs = 300, kIdleThreads = 200 };

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t meeting;
static int is_ready;
static int data_pipe[2];
static int turn_pipe[2];
static int sockets[2];
static char byte;

SPINNER(compute)

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* A wait that is cut short fails the test. */
static void check(int is_whole) {
  if (!is_whole) exit(errno == EINTR ? 3 : 4);
}

static void pause_for_step(void) { check(poll(NULL, 0, kStepMs) == 0); }

DISTINCT void in_sleep(void) { check(usleep(kStepMs * 1000) == 0); }
DISTINCT void on_mutex(void) { check(pthread_mutex_lock(&held) == 0); /* locks */ }
DISTINCT void on_pipe(void) { check(read(data_pipe[0], &byte, 1) == 1); }
DISTINCT void on_socket(void) { check(recv(sockets[0], &byte, 1, 0) == 1); }
DISTINCT void on_barrier(void) { check(pthread_barrier_wait(&meeting) <= 0); }
DISTINCT void on_join(pthread_t thread) { check(pthread_join(thread, NULL) == 0); }

DISTINCT void on_condition(void) {
  pthread_mutex_lock(&guard);
  while (!is_ready) pthread_cond_wait(&changed, &guard);
  pthread_mutex_unlock(&guard);
}

DISTINCT void on_child(void) {
  const pid_t child = fork();
  if (child == 0) _exit(usleep(kStepMs * 1000));
  check(waitpid(child, NULL, 0) == child);
}

static void release_condition(void) {
  pthread_mutex_lock(&guard);
  is_ready = 1;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&guard);
}

/* The first thread ends each wait a step after it is told that the wait begins. */
static void give_turn(void) { check(write(turn_pipe[1], "", 1) == 1); }

static void take_turn(void) {
  check(read(turn_pipe[0], &byte, 1) == 1);
  pause_for_step();
}

static void* go_through_causes(void* unused) {
  const double start = now();
  pthread_setname_np(pthread_self(), "worker");
  compute(kStepMs);
  in_sleep();
  void (*const waits[])(void) = {on_mutex, on_condition, on_pipe, on_socket, on_barrier};
  for (size_t i = 0; i < sizeof waits / sizeof *waits; ++i) {
    give_turn();
    waits[i]();
  }
  on_child();
  printf("%f\n", now() - start);
  return unused;
}

static void causes(void) {
  check(pipe(data_pipe) == 0 && pipe(turn_pipe) == 0);
  check(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  pthread_barrier_init(&meeting, NULL, 2);
  pthread_mutex_lock(&held);
  pthread_t worker;
  pthread_create(&worker, NULL, go_through_causes, NULL);
  take_turn();
  pthread_mutex_unlock(&held);
  take_turn();
  release_condition();
  take_turn();
  check(write(data_pipe[1], "", 1) == 1);
  take_turn();
  check(write(sockets[1], "", 1) == 1);
  take_turn();
  pthread_barrier_wait(&meeting);
  on_join(worker);
}

static void* compete(void* name) {
  const double start = now();
  pthread_setname_np(pthread_self(), name);
  compute(2 * kStepMs);
  printf("%s %f\n", (char*)name, now() - start);
  return NULL;
}

static void one_cpu(void) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET((size_t)sched_getcpu(), &cpus);
  check(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, compete, "left");
  pthread_create(&threads[1], NULL, compete, "right");
  on_join(threads[0]);
  on_join(threads[1]);
}

static void* stay_idle(void* unused) {
  const double start = now();
  on_condition();
  printf("%f\n", now() - start);
  return unused;
}

static void idle_pool(void) {
  pthread_t threads[kIdleThreads];
  for (int i = 0; i < kIdleThreads; ++i) pthread_create(&threads[i], NULL, stay_idle, NULL);
  compute(kStepMs);
  for (int i = 0; i < 3; ++i) in_sleep();
  release_condition();
  for (int i = 0; i < kIdleThreads; ++i) on_join(threads[i]);
}

static void* deadlock(void* unused) {
  pthread_setname_np(pthread_self(), "stuck");
  puts("hung");
  fflush(stdout);
  on_mutex();
  return unused;
}

/* One thread reads the named pipe "input", with a lock that another needs. */
static void hang(void) {
  data_pipe[0] = open("input", O_RDWR);
  pthread_mutex_lock(&held);
  pthread_t thread;
  pthread_create(&thread, NULL, deadlock, NULL);
  on_pipe();
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "causes") == 0) causes();
  if (strcmp(argv[1], "one_cpu") == 0) one_cpu();
  if (strcmp(argv[1], "idle_pool") == 0) idle_pool();
  if (strcmp(argv[1], "hang") == 0) hang();
  return 0;
}
