/* A preload that gives the tests the same machine everywhere.
 *
 * PMU_SHIM=none  the kernel has no hardware events.
 * PMU_SHIM=fake  it accepts them all: cycles and instructions count CPU time, and the rest count
 *                page faults. PAPI is told that libpfm's software events belong to the CPU. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <perfmon/pfmlib.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static bool is_faking(void) {
  const char* mode = getenv("PMU_SHIM");
  return mode != NULL && strcmp(mode, "fake") == 0;
}

long syscall(long number, ...) {
  void* arguments[6];
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 6; ++i) arguments[i] = va_arg(list, void*);
  va_end(list);

  struct perf_event_attr attr = {0};
  const struct perf_event_attr* given = arguments[0];
  if (number == SYS_perf_event_open && given->type != PERF_TYPE_SOFTWARE) {
    if (!is_faking()) {
      errno = ENOENT;
      return -1;
    }
    memcpy(&attr, given, PERF_ATTR_SIZE_VER3);
    const bool is_time =
        attr.type == PERF_TYPE_HARDWARE && attr.config <= PERF_COUNT_HW_INSTRUCTIONS;
    attr.size = sizeof attr;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = is_time ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
    arguments[0] = &attr;
  }
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
              arguments[5]);
}

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t* output) {
  pfm_err_t (*real)(pfm_pmu_t, pfm_pmu_info_t*) = dlsym(RTLD_NEXT, "pfm_get_pmu_info");
  const pfm_err_t result = real(pmu, output);
  if (result != PFM_SUCCESS || !is_faking() || getenv("LIBPFM_FORCE_PMU") != NULL) return result;
  if (strcmp(output->name, "perf") == 0) {
    output->type = PFM_PMU_TYPE_CORE;
    output->num_cntrs = 8;
  } else if (output->type == PFM_PMU_TYPE_CORE) {
    output->is_present = 0;
  }
  return result;
}
