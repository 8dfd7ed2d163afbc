/* Prints how often the library allocates or locks after the first entry of each region. */
#include <dlfcn.h>
#include <pthread.h>

#include "check.h"

void* __libc_malloc(size_t bytes);

static volatile long uses;
static volatile int nested_code;
static volatile int marks_in_malloc;

void* malloc(size_t bytes) {
  ++uses;
  if (marks_in_malloc) nested_code = ps_hwpc_region_begin("malloc");
  return __libc_malloc(bytes);
}

int pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++uses;
  return ((int (*)(pthread_mutex_t*))dlsym(RTLD_NEXT, "pthread_mutex_lock"))(mutex);
}

static long uses_in_passes(int passes) {
  const long before = uses;
  for (int i = 0; i < passes; ++i) {
    OK(ps_hwpc_region_begin("a name too long for any string's own room"));
    for (const char* name = "abc"; *name != '\0'; ++name) {
      OK(ps_hwpc_region_begin(name));
      OK(ps_hwpc_region_end(name));
    }
    OK(ps_hwpc_region_end("a name too long for any string's own room"));
  }
  return uses - before;
}

int main(void) {
  marks_in_malloc = 1;
  ps_hwpc_region_begin("first");
  marks_in_malloc = 0;
  EXPECT(nested_code, PS_ERROR_BUSY);
  EXPECT(uses_in_passes(1) > 0, 1);
  printf("%ld\n", uses_in_passes(20000));
  OK(ps_hwpc_region_end("first"));
  return 0;
}
