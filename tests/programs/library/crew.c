/* Four workers: the first thread, two more, and a forked child. Together they take 20,000 faults in
 * fault_pages, spin for 160 ms, and call tick 4,000 times.
 *   crew regions|- loss|-
 * With "regions", each does that in the region "work". With "loss", its parent, psrun, is stopped
 * meanwhile, and the buffers overflow. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

enum { kWorkers = 4, kRenamings = 40000, kShortThreads = 12000 };

static pthread_barrier_t* meeting;
static int has_regions;

SPINNER(spin)
DISTINCT void tick(void) { __asm__ volatile(""); }
DISTINCT void fault_pages(long count) { touch_pages(count); }

static void work(long number) {
  if (has_regions) OK(ps_hwpc_region_begin("work"));
  fault_pages(2000 * number);
  spin(40);
  for (int i = 0; i < 1000; ++i) tick();
  if (has_regions) OK(ps_hwpc_region_end("work"));
}

static void meet(void) { pthread_barrier_wait(meeting); }

static void* help(void* number) {
  meet();
  meet();
  work((long)number);
  meet();
  meet();
  return NULL;
}

__attribute__((no_instrument_function)) static void* do_nothing(void* unused) { return unused; }

/* With records that are no samples. */
static void overflow_the_buffers(void) {
  kill(getppid(), SIGSTOP);
  if (getenv("PS_HWPC_AGENT") == NULL) {
    for (int i = 0; i < kRenamings; ++i) pthread_setname_np(pthread_self(), "first");
    return;
  }
  for (int i = 0; i < kShortThreads; ++i) {
    pthread_t thread;
    OK(pthread_create(&thread, NULL, do_nothing, NULL));
    pthread_join(thread, NULL);
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  has_regions = strcmp(argv[1], "regions") == 0;
  const int loses = strcmp(argv[2], "loss") == 0;
  if (loses) { /* on one CPU, they fill one ring */
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(sched_getcpu(), &only);
    sched_setaffinity(0, sizeof only, &only);
  }

  pthread_barrierattr_t shared;
  pthread_barrierattr_init(&shared);
  pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  meeting = mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_barrier_init(meeting, &shared, kWorkers);
  if (fork() == 0) {
    help((void*)4);
    return 0;
  }
  pthread_t threads[2];
  for (long i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, help, (void*)(i + 2));

  meet();
  if (loses) overflow_the_buffers();
  meet();
  work(1);
  meet();
  if (loses) {
    kill(getppid(), SIGCONT);
    usleep(300000); /* psrun may then have room for the records of their ends; it need not */
  }
  meet();
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  wait(NULL);
  return 0;
}
