/* perf_event_open, and the calls on its descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "shim.h"

enum { ABSENT = -1, FORMAT_LOST = 1 << 4, BUILD_ID_FLAG = 34, INHERIT_THREAD_FLAG = 35 };

struct event events[MAX_DESCRIPTORS];
int descriptor_end;
bool awaits_final_readings;

struct event* event_at(int fd) {
  return fd >= 0 && fd < descriptor_end && events[fd].id != 0 ? &events[fd] : NULL;
}

static void remember(int fd, struct event event) {
  if (fd < 0 || fd >= MAX_DESCRIPTORS) return;
  events[fd] = event;
  int end = descriptor_end;
  while (end <= fd && !__atomic_compare_exchange_n(&descriptor_end, &end, fd + 1, false,
                                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
}

static bool is_before(long major, long minor) {
  char* rest = getenv("PMU_SHIM_KERNEL");
  if (rest == NULL) return false;
  const long own_major = strtol(rest, &rest, 10);
  return own_major * 1000 + strtol(rest + 1, NULL, 10) < major * 1000 + minor;
}

static bool is_arm(void) {
  return is_set_to("PMU_SHIM_DRIVER", "arm") || is_set_to("PMU_SHIM_DRIVER", "apple");
}

/* By its number, since old headers lack the name. */
static bool has_flag(const struct perf_event_attr* attr, int bit) {
  return ((&attr->read_format)[1] >> bit & 1) != 0;
}

static int stand_in_for(const struct perf_event_attr* attr) {
  for (char* entry = getenv("PMU_SHIM_MAP"); entry != NULL && *entry != '\0';) {
    const uint64_t type = strtoull(entry, &entry, 0);
    const uint64_t config = strtoull(entry + 1, &entry, 0);
    if (type == attr->type && config == attr->config) {
      if (strncmp(entry, "=time", 5) == 0) return PERF_COUNT_SW_TASK_CLOCK;
      if (strncmp(entry, "=faults", 7) == 0) return PERF_COUNT_SW_PAGE_FAULTS;
      return strncmp(entry, "=nothing", 8) == 0 ? PERF_COUNT_SW_DUMMY : ABSENT;
    }
    entry = strchr(entry, ',');
    if (entry != NULL) ++entry;
  }
  const bool is_time =
      attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config <= PERF_COUNT_HW_INSTRUCTIONS;
  return is_time ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_PAGE_FAULTS;
}

static bool can_be_precise(uint64_t config) {
  char* entry = getenv("PMU_SHIM_PRECISE_FOR");
  if (entry == NULL) return true;
  do {
    if (strtoull(entry, &entry, 0) == config) return true;
  } while (*entry++ == ',');
  return false;
}

/* These two give an errno, or 0. */
static int kernel_refusal(const struct perf_event_attr* attr, int cpu) {
  if (cpu >= number_in("PMU_SHIM_CPUS", INT32_MAX)) return EINVAL;
  if (is_before(6, 0) && (attr->read_format & FORMAT_LOST) != 0) return EINVAL;
  if (is_before(5, 13) && has_flag(attr, INHERIT_THREAD_FLAG)) return EINVAL;
  return is_before(5, 12) && has_flag(attr, BUILD_ID_FLAG) ? EINVAL : 0;
}

static int driver_refusal(const struct perf_event_attr* attr, const struct event* leader) {
  if (!is_set_to("PMU_SHIM", "fake") || stand_in_for(attr) == ABSENT) return ENOENT;
  const bool names_pmu = attr->type < PERF_TYPE_RAW && attr->config >> 32 != 0;
  if (names_pmu && (is_arm() ? is_before(6, 6) : is_before(5, 13))) return ENOENT;
  if (is_set_to("PMU_SHIM_DRIVER", "apple") && !attr->exclude_guest) return EOPNOTSUPP;
  if (attr->precise_ip > 0 && !is_arm()) {
    if ((long)attr->precise_ip > number_in("PMU_SHIM_PRECISE", 0)) return EOPNOTSUPP;
    if (attr->sample_period == 0 || !can_be_precise(attr->config)) return EINVAL;
  }
  return leader == NULL || has_room_in_group(leader) ? 0 : EINVAL;
}

static void log_event(const struct perf_event_attr* attr, pid_t tid, int cpu, int group) {
  const char* path = getenv("PMU_SHIM_LOG");
  FILE* file = path != NULL ? fopen(path, "ae") : NULL;
  if (file == NULL) return;
  fprintf(file, "task=%s cpu=%d type=%u config=%#llx config1=%#llx period=%llu precise=%d %s\n",
          tid == 0 ? "self" : "other", cpu, attr->type, attr->config, attr->config1,
          attr->sample_period, attr->precise_ip, group < 0 ? "leader" : "member");
  fclose(file);
}

static void make_idle(struct perf_event_attr* attr) {
  attr->config = PERF_COUNT_SW_DUMMY;
  attr->disabled = true;
  attr->enable_on_exec = false;
}

static long open_event(const struct perf_event_attr* given, pid_t tid, int cpu, int group,
                       long flags) {
  static uint64_t last_id;
  struct perf_event_attr attr = {0};
  memcpy(&attr, given, given->size >= PERF_ATTR_SIZE_VER3 ? PERF_ATTR_SIZE_VER3 : 64);
  attr.size = sizeof attr;
  const struct event* leader = event_at(group);
  const bool is_hardware = attr.type != PERF_TYPE_SOFTWARE;
  int error = kernel_refusal(&attr, cpu);
  if (error == 0 && is_hardware) error = driver_refusal(&attr, leader);
  if (error != 0) {
    errno = error;
    return -1;
  }
  const struct perf_event_attr asked = attr;
  if (is_hardware) {
    attr.config = (uint64_t)stand_in_for(&asked);
    attr.type = PERF_TYPE_SOFTWARE;
  }
  const bool is_idle = cpu >= 0 && real_cpu(cpu) < 0;
  if (is_idle) make_idle(&attr);
  const int own_cpu = cpu < 0 ? cpu : is_idle ? first_real_cpu() : real_cpu(cpu);
  const long fd = NEXT(syscall)(SYS_perf_event_open, &attr, tid, own_cpu, group, flags);
  if (fd < 0) return fd;
  const uint64_t id = __atomic_add_fetch(&last_id, 1, __ATOMIC_SEQ_CST);
  remember((int)fd,
           (struct event){id, leader != NULL ? leader->id : id, attr.read_format,
                          tid != 0 ? tid : (pid_t)NEXT(syscall)(SYS_gettid), cpu, is_hardware,
                          attr.sample_period != 0, leader != NULL ? leader->is_pinned : attr.pinned,
                          asked.disabled, is_idle});
  if (attr.inherit_stat) awaits_final_readings = true;
  log_event(&asked, tid, cpu, group);
  return fd;
}

static ssize_t after_read(int fd, void* buffer, ssize_t size) {
  const struct event* event = event_at(fd);
  return event != NULL && event->is_hardware && size > 0 ? schedule(event, buffer, size) : size;
}

long syscall(long number, ...) {
  void* arguments[6];
  va_list list;
  va_start(list, number);
  for (int i = 0; i < 6; ++i) arguments[i] = va_arg(list, void*);
  va_end(list);
  if (number == SYS_perf_event_open) {
    return open_event(arguments[0], (pid_t)(long)arguments[1], (int)(long)arguments[2],
                      (int)(long)arguments[3], (long)arguments[4]);
  }
  const long result = NEXT(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                    arguments[4], arguments[5]);
  return number == SYS_read ? after_read((int)(long)arguments[0], arguments[1], result) : result;
}

ssize_t read(int fd, void* buffer, size_t size) {
  return after_read(fd, buffer, NEXT(read)(fd, buffer, size));
}

static bool can_share_ring(const struct event* writer, const struct event* owner) {
  if (writer->cpu != owner->cpu) return false;
  /* A task had one context for its hardware events, and one for the rest. */
  return writer->cpu >= 0 || !is_before(6, 2) || writer->is_hardware == owner->is_hardware;
}

int ioctl(int fd, unsigned long request, ...) {
  va_list list;
  va_start(list, request);
  void* argument = va_arg(list, void*);
  va_end(list);
  const struct event* event = event_at(fd);
  if (event != NULL && request == PERF_EVENT_IOC_SET_OUTPUT) {
    const struct event* owner = event_at((int)(long)argument);
    if (owner != NULL && !can_share_ring(event, owner)) {
      errno = EINVAL;
      return -1;
    }
    if (event->is_idle && !awaits_final_readings) return 0;
  }
  if (event != NULL && event->is_idle && request == PERF_EVENT_IOC_ENABLE) return 0;
  return NEXT(ioctl)(fd, request, argument);
}

int fcntl(int fd, int command, ...) {
  va_list list;
  va_start(list, command);
  void* argument = va_arg(list, void*);
  va_end(list);
  const int result = NEXT(fcntl)(fd, command, argument);
  if ((command == F_DUPFD || command == F_DUPFD_CLOEXEC) && event_at(fd) != NULL)
    remember(result, events[fd]);
  return result;
}

int close(int fd) {
  if (event_at(fd) != NULL) events[fd].id = 0;
  return NEXT(close)(fd);
}
