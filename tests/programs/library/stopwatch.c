/* PerfSuite's calls around work of known cost. Usage: stopwatch SCENARIO */
#include <dirent.h>
#include <malloc.h>
#include <perfsuite.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>

#include "check.h"

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

SPINNER(measured)
SPINNER(unmeasured)

static void faults(void) {
  int events = 0;
  char** names = NULL;
  long long count = 0;
  double fraction = 0;
  OK(ps_hwpc_init());
  OK(ps_hwpc_numevents(&events));
  EXPECT(events, 1);
  OK(ps_hwpc_eventnames(&names));
  OK(ps_hwpc_start());
  take_faults(700);
  OK(ps_hwpc_reset());
  take_faults(1000);
  OK(ps_hwpc_suspend());
  take_faults(5000);
  OK(ps_hwpc_read(&count));
  OK(ps_hwpc_coverage(&fraction));
  OK(ps_hwpc_start());
  take_faults(3000);
  setenv("PS_HWPC_ANNOTATION", "late", 1);
  OK(ps_hwpc_stop("out"));
  printf("%s %lld %g\n", names[0], count, fraction);
  OK(ps_hwpc_shutdown());
}

static void* own_faults(void* count) {
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  take_faults((long)count);
  OK(ps_hwpc_stop("out"));
  OK(ps_hwpc_shutdown());
  return NULL;
}

static void threads(void) {
  pthread_t others[2];
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  for (long i = 0; i < 2; ++i)
    pthread_create(&others[i], NULL, own_faults, (void*)(3000 + i * 2000));
  take_faults(1000);
  for (int i = 0; i < 2; ++i) pthread_join(others[i], NULL);
  OK(ps_hwpc_stop("out"));
}

static void forked(void) {
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  if (fork() == 0) {
    EXPECT(ps_hwpc_suspend(), PS_ERROR_NOT_STARTED);
    OK(ps_hwpc_start());
    take_faults(3000);
    OK(ps_hwpc_stop("child.xml"));
    _exit(0);
  }
  int status = 0;
  wait(&status);
  OK(status);
  take_faults(1000);
  OK(ps_hwpc_stop("parent.xml"));
}

static void profile(void) {
  OK(ps_hwpc_init());
  OK(ps_hwpc_start());
  unmeasured(50);
  OK(ps_hwpc_reset());
  measured(100);
  OK(ps_hwpc_suspend());
  unmeasured(100);
  OK(ps_hwpc_start());
  measured(200);
  OK(ps_hwpc_stop("out.xml"));
}

static long descriptors(void) {
  long count = 0;
  DIR* directory = opendir("/proc/self/fd");
  while (readdir(directory) != NULL) ++count;
  closedir(directory);
  return count;
}

/* TAU's cycle, long enough to take a sample. Prints the descriptors and the heap every 50 times. */
static void cycle(void) {
  OK(ps_hwpc_init());
  for (int i = 1; i <= 300; ++i) {
    OK(ps_hwpc_start());
    take_faults(i == 300 ? 1000 : 10);
    measured(2);
    OK(ps_hwpc_suspend());
    OK(ps_hwpc_xml_write(i == 300 ? "last.xml" : "cycle"));
    OK(ps_hwpc_reset());
    if (i % 50 == 0) printf("%ld %zu\n", descriptors(), (size_t)mallinfo2().uordblks);
  }
}

static void misuse(void) {
  long long counts[16];
  int events = 0;
  EXPECT(ps_hwpc_start(), PS_ERROR_NOT_INITIALIZED);
  EXPECT(ps_hwpc_stop("out"), PS_ERROR_NOT_INITIALIZED);
  EXPECT(ps_hwpc_numevents(&events), PS_ERROR_NOT_INITIALIZED);
  EXPECT(ps_hwpc_shutdown(), PS_ERROR_NOT_INITIALIZED);
  OK(ps_hwpc_init());
  OK(ps_hwpc_init());
  EXPECT(ps_hwpc_stop("out"), PS_ERROR_NOT_STARTED);
  EXPECT(ps_hwpc_suspend(), PS_ERROR_NOT_STARTED);
  EXPECT(ps_hwpc_xml_write("out"), PS_ERROR_NOT_STARTED);
  EXPECT(ps_hwpc_read(counts), PS_ERROR_NOT_STARTED);
  OK(ps_hwpc_start());
  EXPECT(ps_hwpc_start(), PS_ERROR_ALREADY_STARTED);
  EXPECT(ps_hwpc_stop(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_xml_write(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_read(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_coverage(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_numevents(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_eventnames(NULL), PS_ERROR_NULL_POINTER);
  EXPECT(ps_hwpc_stop("missing/out"), PS_ERROR_CANNOT_WRITE);
  OK(ps_hwpc_stop("kept.xml"));
  EXPECT(ps_hwpc_stop("out"), PS_ERROR_NOT_STARTED);
  OK(ps_hwpc_shutdown());
  EXPECT(ps_hwpc_start(), PS_ERROR_NOT_INITIALIZED);
}

/* Prints the first code that is no success. */
static void code(void) {
  int result = ps_hwpc_init();
  if (result == PS_SUCCESS) result = ps_hwpc_start();
  LOOP(100000);
  if (result == PS_SUCCESS) result = ps_hwpc_stop("out.xml");
  puts(ps_strerror(result));
}

int main(int argc, char** argv) {
  if (strcmp(argv[argc - 1], "faults") == 0) faults();
  if (strcmp(argv[argc - 1], "threads") == 0) threads();
  if (strcmp(argv[argc - 1], "fork") == 0) forked();
  if (strcmp(argv[argc - 1], "profile") == 0) profile();
  if (strcmp(argv[argc - 1], "cycle") == 0) cycle();
  if (strcmp(argv[argc - 1], "misuse") == 0) misuse();
  if (strcmp(argv[argc - 1], "code") == 0) code();
  return 0;
}
