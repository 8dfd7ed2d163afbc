#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/agent.h"

static struct Channel* channel;
static pid_t measured_pid;
static struct PsrunsNamespace psruns_namespace;
static AGENT_THREAD_LOCAL struct TaskIds known_outer_ids;

struct TaskIds task_ids(void) {
  if (!psruns_namespace.is_outer) return own_ids();
  if (known_outer_ids.pid == 0) known_outer_ids = outer_ids(&psruns_namespace);
  return known_outer_ids;
}

static void adopt_channel(void) {
  const bool is_wanted = channel->only_pid == 0 || channel->only_pid == task_ids().pid;
  measured_pid = is_wanted ? getpid() : 0;
}

bool connect_to_psrun(void) {
  const char* address = getenv(PSKIT_CHANNEL_VARIABLE);
  size_t size = 0;
  const int fd = address != NULL ? open_shared_memory(address, &size) : -1;
  if (fd < 0) return false;
  struct Channel* found = size >= sizeof *found
                              ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                              : MAP_FAILED;
  close(fd);
  if (found == MAP_FAILED) return false;
  channel = found;
  find_psruns_namespace(&psruns_namespace, address);
  adopt_channel();
  return true;
}

void adopt_channel_after_fork(void) {
  if (channel == NULL) return;
  follow_fork(&psruns_namespace);
  known_outer_ids.pid = 0;
  adopt_channel();
}

struct Channel* current_channel(void) {
  if (measured_pid != getpid()) return NULL;
  /* A thread that cannot say who it is sends nothing. */
  return !psruns_namespace.is_outer || task_ids().pid != 0 ? channel : NULL;
}

static bool send_slot(enum SlotKind kind, const void* payload, size_t bytes) {
  struct Slot* slot = current_channel() != NULL ? claim_slot(channel, kind, 0) : NULL;
  if (slot != NULL) fill_slot(slot, task_ids(), payload, bytes);
  return slot != NULL;
}

bool send_values(enum SlotKind kind, const uint64_t* values, size_t count) {
  return send_slot(kind, values, count * sizeof *values);
}

void send_once(enum SlotKind kind, const uint64_t* values, size_t count) {
  if (current_channel() != NULL && !send_values(kind, values, count))
    __atomic_fetch_add(&channel->lost_records, 1, __ATOMIC_RELAXED);
}

bool send_text(const char* text, size_t length, bool is_first_part) {
  return send_slot(is_first_part ? kSlotFirstText : kSlotMoreText, text, length);
}
