/* Many CPUs, of which two are real: the first of the affinity that the process starts with, and the
 * last of the cpuset. A thread runs on whichever of those two its affinity holds, so one that
 * widens it to the cpuset can leave for a CPU that it did not have. */
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

static int cpu_count;
static cpu_set_t cpuset, first_affinity;
static int home = -1, away = -1;
static int real_home, real_away;
static __thread cpu_set_t affinity; /* empty until the thread sets one */

static cpu_set_t cpus_in(char* list) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  do {
    const size_t first = strtoul(list, &list, 10);
    const size_t last = *list == '-' ? strtoul(list + 1, &list, 10) : first;
    for (size_t cpu = first; cpu <= last && cpu < (size_t)cpu_count; ++cpu) CPU_SET(cpu, &cpus);
  } while (*list++ == ',');
  return cpus;
}

static void move_to(const cpu_set_t* cpus) {
  cpu_set_t real;
  CPU_ZERO(&real);
  const bool has_away = away != home && CPU_ISSET((size_t)away, cpus);
  if (has_away) CPU_SET((size_t)real_away, &real);
  if (!has_away || CPU_ISSET((size_t)home, cpus)) CPU_SET((size_t)real_home, &real);
  NEXT(sched_setaffinity)(0, sizeof real, &real);
}

/* The first and the last that this process may really have. */
static void find_real_cpus(void) {
  cpu_set_t own;
  cpu_set_t all;
  NEXT(sched_getaffinity)(0, sizeof own, &own);
  memset(&all, 0xff, sizeof all);
  NEXT(sched_setaffinity)(0, sizeof all, &all);
  NEXT(sched_getaffinity)(0, sizeof all, &all);
  NEXT(sched_setaffinity)(0, sizeof own, &own);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET((size_t)cpu, &all)) real_away = cpu;
    if (CPU_ISSET((size_t)(CPU_SETSIZE - 1 - cpu), &all)) real_home = CPU_SETSIZE - 1 - cpu;
  }
}

__attribute__((constructor)) static void make_up_cpus(void) {
  cpu_count = (int)number_in("PMU_SHIM_CPUS", 0);
  if (cpu_count == 0) return;
  char all[] = "0-1023";
  char* allowed = getenv("PMU_SHIM_CPUSET") != NULL ? getenv("PMU_SHIM_CPUSET") : all;
  char* bound = getenv("PMU_SHIM_AFFINITY") != NULL ? getenv("PMU_SHIM_AFFINITY") : allowed;
  cpuset = cpus_in(allowed);
  first_affinity = cpus_in(bound);
  for (int cpu = 0; cpu < cpu_count; ++cpu) {
    if (home < 0 && CPU_ISSET((size_t)cpu, &first_affinity)) home = cpu;
    if (CPU_ISSET((size_t)cpu, &cpuset)) away = cpu;
  }
  find_real_cpus();
  if (real_away == real_home) away = home;
  /* Once only, so that a real move outlasts an exec, as after taskset. */
  if (!is_set_to("PMU_SHIM_MOVED_TO", bound)) move_to(&first_affinity);
  setenv("PMU_SHIM_MOVED_TO", bound, 1);
}

int real_cpu(int cpu) {
  if (cpu_count == 0) return cpu;
  return cpu == home ? real_home : cpu == away ? real_away : -1;
}

int first_real_cpu(void) { return real_home; }

static bool is_own(pid_t tid) { return tid == 0 || tid == syscall(SYS_gettid); }

int sched_getaffinity(pid_t tid, size_t size, cpu_set_t* cpus) {
  if (cpu_count == 0) return NEXT(sched_getaffinity)(tid, size, cpus);
  memset(cpus, 0, size);
  memcpy(cpus, is_own(tid) && CPU_COUNT(&affinity) > 0 ? &affinity : &first_affinity,
         size < sizeof affinity ? size : sizeof affinity);
  return 0;
}

int sched_setaffinity(pid_t tid, size_t size, const cpu_set_t* cpus) {
  if (cpu_count == 0 || !is_own(tid)) return NEXT(sched_setaffinity)(tid, size, cpus);
  cpu_set_t wanted;
  CPU_ZERO(&wanted);
  memcpy(&wanted, cpus, size < sizeof wanted ? size : sizeof wanted);
  CPU_AND(&wanted, &wanted, &cpuset);
  if (CPU_COUNT(&wanted) == 0) {
    errno = EINVAL;
    return -1;
  }
  affinity = wanted;
  move_to(&affinity);
  return 0;
}

long sysconf(int name) {
  const bool is_count = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return is_count && cpu_count > 0 ? cpu_count : NEXT(sysconf)(name);
}
