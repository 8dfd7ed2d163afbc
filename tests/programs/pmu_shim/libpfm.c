/* Which CPU libpfm4, and so PAPI, takes this one for. */
#include <perfmon/pfmlib.h>

#include "shim.h"

/* libpfm4 activates only the PMU that is forced, but a real Intel CPU also has ix86arch. Each of
 * its events has the same code as one of the model's own, which answers for it. */
static const char* const kArchitecturalEvents[][2] = {
    {"LLC_REFERENCES", "LONGEST_LAT_CACHE:REFERENCE"},
    {"LLC_MISSES", "LONGEST_LAT_CACHE:MISS"},
    {"BRANCH_INSTRUCTIONS_RETIRED", "BR_INST_RETIRED:ALL_BRANCHES"},
    {"MISPREDICTED_BRANCH_RETIRED", "BR_MISP_RETIRED:ALL_BRANCHES"},
    {"INSTRUCTION_RETIRED", "INST_RETIRED:ANY_P"}};

static const char* known_name(const char* name) {
  if (getenv("LIBPFM_FORCE_PMU") == NULL || NEXT(pfm_find_event)(name) != PFM_ERR_NOTFOUND)
    return name;
  const char* pmu_end = strstr(name, "::");
  for (size_t i = 0; i < sizeof kArchitecturalEvents / sizeof *kArchitecturalEvents; ++i) {
    if (strcmp(pmu_end != NULL ? pmu_end + 2 : name, kArchitecturalEvents[i][0]) == 0)
      return kArchitecturalEvents[i][1];
  }
  return name;
}

int pfm_find_event(const char* name) { return NEXT(pfm_find_event)(known_name(name)); }

pfm_err_t pfm_get_os_event_encoding(const char* name, int levels, pfm_os_t os, void* argument) {
  return NEXT(pfm_get_os_event_encoding)(known_name(name), levels, os, argument);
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
