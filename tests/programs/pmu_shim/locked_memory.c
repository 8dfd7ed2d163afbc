/* The kernel's rule for rings: a user's processes share perf_event_mlock_kb for each online CPU,
 * and each is charged what does not fit there, up to its RLIMIT_MEMLOCK. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "shim.h"

enum { SHARED_KB_PER_CPU = 516, MAX_PROCESSES = 1024, MAX_RINGS = 16384 };

/* In KB. */
struct charge {
  long shared, own;
};

struct ledger {
  char peak[24]; /* a line of text */
  struct account {
    pid_t pid;
    struct charge charge;
  } accounts[MAX_PROCESSES];
};

static struct ring {
  void* address;
  struct charge charge;
} rings[MAX_RINGS];
static int ring_end;

/* The lock, which also holds between threads, lasts until the descriptor is closed. */
static struct ledger* open_ledger(int* fd) {
  *fd = open(getenv("PMU_SHIM_LEDGER"), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (flock(*fd, LOCK_EX) != 0 || ftruncate(*fd, sizeof(struct ledger)) != 0) abort();
  return NEXT(mmap)(NULL, sizeof(struct ledger), PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
}

static void close_ledger(struct ledger* ledger, int fd) {
  NEXT(munmap)(ledger, sizeof *ledger);
  close(fd);
}

/* When it makes one, it drops those of processes that have ended. */
static struct charge* own_account(struct ledger* ledger) {
  const pid_t pid = getpid();
  for (int i = 0; i < MAX_PROCESSES; ++i) {
    if (ledger->accounts[i].pid == pid) return &ledger->accounts[i].charge;
  }
  struct account* unused = NULL;
  for (struct account* one = ledger->accounts; one < ledger->accounts + MAX_PROCESSES; ++one) {
    if (one->pid != 0 && kill(one->pid, 0) != 0) *one = (struct account){0};
    if (one->pid == 0) unused = one;
  }
  if (unused == NULL) abort();
  unused->pid = pid;
  return &unused->charge;
}

static bool charge_ring(void* address, long kb) {
  struct rlimit limit;
  getrlimit(RLIMIT_MEMLOCK, &limit);
  int fd = -1;
  struct ledger* ledger = open_ledger(&fd);
  struct charge* account = own_account(ledger);
  struct charge all = {0};
  for (int i = 0; i < MAX_PROCESSES; ++i) {
    all.shared += ledger->accounts[i].charge.shared;
    all.own += ledger->accounts[i].charge.own;
  }
  const long left = SHARED_KB_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN) - all.shared;
  const struct charge charge = {kb < left ? kb : left, kb < left ? 0 : kb - left};
  const bool fits = (rlim_t)(account->own + charge.own) <= limit.rlim_cur / 1024;
  if (fits) {
    struct ring* ring = rings;
    while (ring->address != NULL) ++ring;
    if (ring == rings + ring_end && ++ring_end == MAX_RINGS) abort();
    *ring = (struct ring){address, charge};
    account->shared += charge.shared;
    account->own += charge.own;
    const long total = all.shared + all.own + kb;
    if (total > strtol(ledger->peak, NULL, 10))
      snprintf(ledger->peak, sizeof ledger->peak, "%ld\n", total);
  }
  close_ledger(ledger, fd);
  return fits;
}

void* mmap(void* address, size_t size, int access, int flags, int fd, off_t offset) {
  const struct event* event = event_at(fd);
  /* Nothing writes to an idle ring, so it need not use up the real allowance. */
  void* memory = event != NULL && event->is_idle && !awaits_final_readings
                     ? NEXT(mmap)(address, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : NEXT(mmap)(address, size, access, flags, fd, offset);
  if (event == NULL || memory == MAP_FAILED || getenv("PMU_SHIM_LEDGER") == NULL) return memory;
  if (charge_ring(memory, (long)(size / 1024))) return memory;
  NEXT(munmap)(memory, size);
  errno = EPERM;
  return MAP_FAILED;
}

int munmap(void* address, size_t size) {
  for (struct ring* ring = rings; ring < rings + ring_end; ++ring) {
    if (ring->address != address) continue;
    int fd = -1;
    struct ledger* ledger = open_ledger(&fd);
    struct charge* account = own_account(ledger);
    account->shared -= ring->charge.shared;
    account->own -= ring->charge.own;
    ring->address = NULL;
    close_ledger(ledger, fd);
  }
  return NEXT(munmap)(address, size);
}

int getrlimit(__rlimit_resource_t resource, struct rlimit* limit) {
  const int result = NEXT(getrlimit)(resource, limit);
  const long kb = resource == RLIMIT_MEMLOCK ? number_in("PMU_SHIM_MEMLOCK_KB", -1) : -1;
  if (kb >= 0) limit->rlim_cur = limit->rlim_max = (rlim_t)kb * 1024;
  return result;
}
