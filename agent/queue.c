#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/agent.h"

static struct Channel* channel;
static pid_t measured_pid;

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
  adopt_channel_after_fork();
  return true;
}

void adopt_channel_after_fork(void) {
  if (channel != NULL && (channel->only_pid == 0 || channel->only_pid == getpid()))
    measured_pid = getpid();
}

struct Channel* current_channel(void) {
  return measured_pid == getpid() ? channel : NULL;
}

static bool send_slot(enum SlotKind kind, const void* payload, size_t bytes) {
  return current_channel() != NULL && write_slot(channel, measured_pid, kind, payload, bytes);
}

bool send_values(enum SlotKind kind, const uint64_t* values, size_t count) {
  return send_slot(kind, values, count * sizeof *values);
}

bool send_text(const char* text, size_t length, bool is_first_part) {
  size_t sent = 0;
  do {
    const size_t part = length - sent < kSlotTextBytes ? length - sent : kSlotTextBytes;
    if (!send_slot(is_first_part && sent == 0 ? kSlotFirstText : kSlotMoreText, text + sent, part))
      return false;
    sent += part;
  } while (sent < length);
  return true;
}
