/* Tells psrun what is mapped at an address, before the first sample there. The process itself must
 * do it: by the time psrun looked, a library could be unloaded, or the process gone. */
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/agent.h"

enum { kRemembered = 256 };

struct Range {
  uint64_t start;
  uint64_t end;
};

/* Entries are only ever added, until all are forgotten. A half-written one matches nothing. */
static struct Range announced[kRemembered];
static unsigned announced_count;

static bool is_announced(uint64_t address) {
  const unsigned count = __atomic_load_n(&announced_count, __ATOMIC_ACQUIRE);
  for (unsigned i = 0; i < count && i < kRemembered; ++i) {
    if (address < __atomic_load_n(&announced[i].end, __ATOMIC_ACQUIRE) &&
        address >= announced[i].start)
      return true;
  }
  return false;
}

static void remember(struct Range range) {
  const unsigned place = __atomic_fetch_add(&announced_count, 1, __ATOMIC_ACQ_REL);
  if (place >= kRemembered) {
    forget_mappings();
    return;
  }
  announced[place].start = range.start;
  __atomic_store_n(&announced[place].end, range.end, __ATOMIC_RELEASE);
}

void forget_mappings(void) {
  for (unsigned i = 0; i < kRemembered; ++i)
    __atomic_store_n(&announced[i].end, 0, __ATOMIC_RELEASE);
  __atomic_store_n(&announced_count, 0, __ATOMIC_RELEASE);
}

/* Raw system calls, since libc's are cancellation points; a small buffer, since stacks may be. */
struct Reader {
  long fd;
  long size;
  long at;
  char buffer[512];
};

/* The end of the file reads as line ends, with size 0. */
static char next_character(struct Reader* reader) {
  if (reader->at >= reader->size) {
    reader->size = syscall(SYS_read, reader->fd, reader->buffer, sizeof reader->buffer);
    reader->at = 0;
    if (reader->size <= 0) return '\n';
  }
  return reader->buffer[reader->at++];
}

/* Also consumes the character that ends the number. */
static uint64_t read_number(struct Reader* reader, uint64_t base) {
  for (uint64_t value = 0;;) {
    const char c = next_character(reader);
    if ((c < '0' || c > '9') && (c < 'a' || c > 'f')) return value;
    value = value * base + (uint64_t)(c <= '9' ? c - '0' : c - 'a' + 10);
  }
}

static char skip_to(struct Reader* reader, char one, char other) {
  for (;;) {
    const char c = next_character(reader);
    if (c == one || c == other || c == '\n') return c;
  }
}

static bool send_path(struct Reader* reader) {
  char part[kSlotTextBytes];
  size_t length = 0;
  bool is_first = true;
  for (char c = skip_to(reader, '/', '['); c != '\n'; c = next_character(reader)) {
    part[length++] = c;
    if (length < sizeof part) continue;
    if (!send_text(part, length, is_first)) return false;
    length = 0;
    is_first = false;
  }
  part[length] = 0;
  return send_text(part, length + 1, is_first);
}

/* Lines read "START-END PERMISSIONS OFFSET DEVICE INODE PATH". False if they cannot be opened. */
static bool announce_code_between(uint64_t first, uint64_t last) {
  struct Reader reader; /* an initializer would call memset */
  reader.size = 0;
  reader.at = 0;
  reader.fd = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (reader.fd < 0) return false;
  do {
    struct Range range;
    range.start = read_number(&reader, 16);
    range.end = read_number(&reader, 16);
    if (range.start > last) break;
    if (range.end > first && skip_to(&reader, 'x', ' ') == 'x') {
      skip_to(&reader, ' ', ' ');
      const uint64_t offset = read_number(&reader, 16);
      const uint64_t major = read_number(&reader, 16);
      const uint64_t device = major << 32U | read_number(&reader, 16);
      const uint64_t values[] = {range.start, range.end - range.start, offset, device,
                                 read_number(&reader, 10)};
      if (send_path(&reader) && send_values(kSlotMapping, values, 5)) remember(range);
    } else {
      skip_to(&reader, '\n', '\n');
    }
  } while (reader.size > 0);
  syscall(SYS_close, reader.fd);
  return true;
}

void announce_mapping_of(uint64_t address) {
  if (is_announced(address) || announce_code_between(address, address)) return;
  /* The program is out of descriptors, or has no /proc. psrun may still see it from outside. */
  const uint64_t values[] = {address, (uint64_t)errno};
  send_values(kSlotUnknownCode, values, 2);
}

void announce_all_code(void) { announce_code_between(0, UINT64_MAX); }
