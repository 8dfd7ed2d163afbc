/* What a simulator must follow, or else own up to. The argument chooses. spin(N) runs N conditional
 * branches. */
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { kTurns = 100000, kManyThreads = 520, kNoSuchCall = 998 };

APART static void spin(long turns) {
  do {
    __asm__ volatile("");
  } while (--turns > 0);
}

static jmp_buf landing;
APART static void thrower(void) { longjmp(landing, 1); }
APART static void handler(int number) { spin(number != 0 ? 4L * kTurns : 0); }
APART static void first_caller(void) { spin(kTurns); }
APART static void second_caller(void) { spin(2L * kTurns); }

APART static void after_longjmp(void) {
  if (setjmp(landing) == 0) thrower();
  spin(3L * kTurns);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static void recur(int depth) { depth > 0 ? recur(depth - 1) : spin(5L * kTurns); }

APART static int stacks(void) {
  static char other_stack[65536];
  const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  if (sigaltstack(&stack, NULL) != 0 || sigaction(SIGUSR1, &action, NULL) != 0) return 1;
  first_caller();
  after_longjmp();
  raise(SIGUSR1);
  recur(2000);
  second_caller();
  return 0;
}

static pthread_barrier_t barrier;
static char shared[16384];

APART static void read_shared(void) {
  for (size_t at = 0; at < sizeof shared; at += 64) (void)*(volatile char*)&shared[at];
}

static void* work(void* turns) {
  pthread_setname_np(pthread_self(), "worker");
  read_shared();
  spin(*(const long*)turns);
  pthread_barrier_wait(&barrier);
  return NULL;
}

/* The Nth runs N times `turns` branches. */
static int threads(int count, long turns) {
  static pthread_t all[kManyThreads];
  static long shares[kManyThreads];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 262144);
  pthread_barrier_init(&barrier, NULL, (unsigned)count);
  for (int i = 0; i < count; ++i) {
    shares[i] = (i + 1) * turns;
    if (pthread_create(&all[i], &small, work, &shares[i]) != 0) return 1;
  }
  for (int i = 0; i < count; ++i) pthread_join(all[i], NULL);
  return 0;
}

APART static int big_stack(void) {
  volatile char frame[40 << 20];
  for (size_t at = sizeof frame; at > 0; at -= 4096) frame[at - 1] = 0;
  return frame[4095];
}

static int unusual(void) {
  volatile long double wide = 1;
  wide = wide / 3;
  fesetround(FE_UPWARD);
  return syscall(kNoSuchCall) == 0;
}

static int wait_to_be_killed(void) {
  spin(kTurns);
  printf("%d\n", getpid());
  fflush(stdout);
  for (;;) pause();
}

/* Prints half a line, and works until the file "stop" exists. */
static int half_a_line(void) {
  fputs("begun, ", stderr);
  while (access("stop", F_OK) != 0) {
    spin(kTurns);
    usleep(20000);
  }
  return fputs("and ended\n", stderr) < 0;
}

int main(int count, char** arguments) {
  const char* what = count > 1 ? arguments[1] : "";
  if (strcmp(what, "stacks") == 0) return stacks();
  if (strcmp(what, "threads") == 0) return threads(3, kTurns);
  if (strcmp(what, "many-threads") == 0) return threads(kManyThreads, 1);
  if (strcmp(what, "big-stack") == 0) return big_stack();
  if (strcmp(what, "unusual") == 0) return unusual();
  if (strcmp(what, "wait") == 0) return wait_to_be_killed();
  if (strcmp(what, "half-a-line") == 0) return half_a_line();
  spin(kTurns);
  return 0;
}
