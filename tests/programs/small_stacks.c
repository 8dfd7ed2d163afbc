/* Uses 200 ms of CPU time in spin(), with little stack to spare. Usage: small_stacks SHAPE
 * With -DSAMPLES_ITSELF it measures itself through libpshwpc, once its stacks are set up. */
#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include "work.h"

#ifdef SAMPLES_ITSELF
#include <pshwpc.h>
#define MEASURED(work) \
  REQUIRE(!ps_hwpc_init() && !ps_hwpc_start() && (work) && !ps_hwpc_stop("own"))
#else
#define MEASURED(work) REQUIRE(work)
#endif
#define REQUIRE(condition) \
  if (!(condition)) exit(__LINE__)

/* glibc defines it for x86-64 only from 2.34. */
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

enum { kSpareBytes = 1024 }; /* too few for the kernel to deliver a signal */

SPINNER(spin)

static char* stack_bottom;

/* Whatever runs over its end is killed. */
static char* guarded_stack(size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* guard =
      mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(guard, page, PROT_NONE) == 0);
  return stack_bottom = guard + page;
}

static void spin_at_the_bottom(void) {
  char here;
  volatile char* rest = alloca((size_t)(&here - stack_bottom) - kSpareBytes);
  *rest = 0;
  spin(200);
  *rest = 1;
}

static void* in_thread(void* unused) {
  spin_at_the_bottom();
  return unused;
}

static void in_handler(int number) {
  (void)number;
  spin(200);
}

static void set_alternate_stack(size_t bytes) {
  const stack_t wanted = {.ss_sp = guarded_stack(bytes), .ss_size = bytes};
  stack_t seen;
  REQUIRE(sigaltstack(&wanted, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack_bottom, .ss_size = 1}, NULL) == -1);
}

static void expect_alternate_stack(size_t bytes) {
  stack_t seen;
  REQUIRE(sigaltstack(NULL, &seen) == 0);
  REQUIRE(seen.ss_sp == stack_bottom && seen.ss_size == bytes && seen.ss_flags == 0);
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  const size_t one_signal = getauxval(AT_MINSIGSTKSZ) ? getauxval(AT_MINSIGSTKSZ) : 6144;
  if (strcmp(argv[1], "unused") == 0) {
#ifdef __x86_64__
    const size_t smallest = 2048;
#else
    const size_t smallest = 5120;
#endif
    set_alternate_stack(smallest);
    MEASURED((spin(200), 1));
    expect_alternate_stack(smallest);
  } else if (strcmp(argv[1], "handler") == 0 || strcmp(argv[1], "roomy") == 0) {
    const size_t bytes = argv[1][0] == 'r' ? 1 << 20 : one_signal + kSpareBytes;
    set_alternate_stack(bytes);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
    MEASURED(raise(SIGUSR1) == 0);
    expect_alternate_stack(bytes);
  } else if (strcmp(argv[1], "coroutine") == 0) {
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = guarded_stack(4096), .ss_size = 4096};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, spin_at_the_bottom, 0);
    MEASURED(swapcontext(&caller, &coroutine) == 0);
  } else {
    const size_t bytes = (size_t)PTHREAD_STACK_MIN;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, guarded_stack(bytes), bytes);
    REQUIRE(pthread_create(&thread, &attributes, in_thread, NULL) == 0);
    pthread_join(thread, NULL);
  }
  return 0;
}
