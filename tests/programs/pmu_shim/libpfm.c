/* Which CPU libpfm4, and so PAPI, takes this one for. */
#include <perfmon/pfmlib.h>
#include <stdio.h>

#include "shim.h"

/* libpfm4 activates only the PMU that is forced, but a model's stays active through restarts. */
pfm_err_t pfm_initialize(void) {
  static char model[64];
  const char* forced = getenv("LIBPFM_FORCE_PMU");
  if (forced == NULL || strncmp(forced, "amd", 3) == 0 || strcmp(forced, "unknown") == 0)
    return NEXT(pfm_initialize)();
  if (model[0] == '\0') {
    snprintf(model, sizeof model, "%s", forced);
    NEXT(pfm_initialize)();
    NEXT(pfm_terminate)();
  }
  setenv("LIBPFM_FORCE_PMU", "ix86arch", 1);
  const pfm_err_t result = NEXT(pfm_initialize)();
  setenv("LIBPFM_FORCE_PMU", model, 1);
  return result;
}

/* With no model forced, libpfm4's software events pass for the CPU's own, so PAPI counts them. */
pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t* output) {
  const pfm_err_t result = NEXT(pfm_get_pmu_info)(pmu, output);
  if (result != PFM_SUCCESS || !is_set_to("PMU_SHIM", "fake") || getenv("LIBPFM_FORCE_PMU") != NULL)
    return result;
  if (strcmp(output->name, "perf") == 0) {
    output->type = PFM_PMU_TYPE_CORE;
    output->num_cntrs = 8;
  } else if (output->type == PFM_PMU_TYPE_CORE) {
    output->is_present = 0;
  }
  return result;
}
