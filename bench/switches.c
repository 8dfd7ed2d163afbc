/* Usage: switches sleep | ROUNDS
 * 1,000 threads sleep for 10 s; or two on one CPU hand a byte to and fro, with work between that
 * makes 100,000 switches a second of it. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { kSleepers = 1000, kWorkNs = 7000 };

static int pipes[2][2];
static long rounds;

static long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void* doze(void* unused) {
  sleep(10);
  return unused;
}

static void* play(void* side) {
  const int own = side != NULL;
  char byte = 0;
  for (long round = 0; round < rounds; ++round) {
    if (read(pipes[own][0], &byte, 1) != 1) exit(1);
    for (const long end = now_ns() + kWorkNs; now_ns() < end;) continue;
    if (write(pipes[!own][1], &byte, 1) != 1) exit(1);
  }
  return NULL;
}

int main(int argc, char** argv) {
  static pthread_t threads[kSleepers];
  if (argc != 2) return 2;
  if (strcmp(argv[1], "sleep") == 0) {
    for (int i = 0; i < kSleepers; ++i) pthread_create(&threads[i], NULL, doze, NULL);
    for (int i = 0; i < kSleepers; ++i) pthread_join(threads[i], NULL);
    return 0;
  }
  rounds = atol(argv[1]);
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET((size_t)sched_getcpu(), &cpus);
  if (sched_setaffinity(0, sizeof cpus, &cpus) != 0 || pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0 ||
      write(pipes[0][1], "", 1) != 1) {
    return 1;
  }
  pthread_create(&threads[0], NULL, play, pipes);
  play(NULL);
  return pthread_join(threads[0], NULL);
}
