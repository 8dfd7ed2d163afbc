#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agent/agent.h"

static struct Channel* channel;
static pid_t measured_pid;

bool connect_to_psrun(void) {
  const char* setting = getenv(PSKIT_CHANNEL_VARIABLE);
  const char* space = setting != NULL ? strchr(setting, ' ') : NULL;
  char path[64] = "";
  if (space == NULL || (size_t)(space - setting) >= sizeof path) return false;
  memcpy(path, setting, (size_t)(space - setting));
  /* psrun may be gone, and its pid reused, so the file is checked before it is trusted. */
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || (size_t)file.st_size < sizeof *channel)
    return false;
  const int fd = open(path, O_RDWR | O_CLOEXEC);
  if (fd < 0) return false;
  struct Channel* found =
      mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  if (found == MAP_FAILED) return false;
  if (found->key != strtoull(space + 1, NULL, 10)) {
    munmap(found, (size_t)file.st_size);
    return false;
  }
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
  if (current_channel() == NULL) return false;
  uint64_t place = __atomic_load_n(&channel->head, __ATOMIC_RELAXED);
  do {
    if ((int64_t)(place - __atomic_load_n(&channel->tail, __ATOMIC_ACQUIRE)) >= kChannelSlots)
      return false;
  } while (!__atomic_compare_exchange_n(&channel->head, &place, place + 1, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED));
  struct Slot* slot = &channel->slots[place % kChannelSlots];
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  slot->time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  slot->pid = measured_pid;
  slot->tid = gettid();
  slot->text_bytes = (uint32_t)bytes;
  if (bytes > 0) memcpy(&slot->payload, payload, bytes);
  __atomic_store_n(&slot->kind, (uint32_t)kind, __ATOMIC_RELEASE);
  return true;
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
