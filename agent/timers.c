/* A timer for each thread, on that thread's own CPU clock, and the handler that takes the sample.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/agent.h"

/* The kernel's number for the calling thread's user time, which libc has no name for. */
static const clockid_t kThreadUserClock = -3;

static AGENT_THREAD_LOCAL bool has_timer;
static AGENT_THREAD_LOCAL int timer_id;

/* Every thread's timer, as its id plus one, so that any thread can stop them all. */
enum { kMaxTimers = 8192 };
static int timers[kMaxTimers];

static bool swap_entry(int from, int to) {
  for (size_t i = 0; i < kMaxTimers; ++i) {
    int expected = from;
    if (__atomic_load_n(&timers[i], __ATOMIC_RELAXED) == from &&
        __atomic_compare_exchange_n(&timers[i], &expected, to, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED)) {
      return true;
    }
  }
  return false;
}

static uint64_t interrupted_address(const ucontext_t* context) {
#if defined(__x86_64__)
  return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
  return context->uc_mcontext.pc;
#else
#error "pskit supports x86-64 and AArch64"
#endif
}

static void take_sample(int signal_number, siginfo_t* info, void* context) {
  (void)signal_number;
  struct Channel* channel = current_channel();
  if (info->si_code != SI_TIMER || channel == NULL) return;
  const int saved_errno = errno;
  /* CPU timers are checked once a scheduler tick, so one signal may stand for several periods. */
  const uint64_t values[] = {interrupted_address(context), 1 + (uint64_t)info->si_overrun,
                             capture_stack(channel, context)};
  announce_mapping_of(values[0]);
  if (!send_values(kSlotSample, values, 3)) {
    __atomic_fetch_add(&channel->lost_samples, values[1], __ATOMIC_RELAXED);
    if (values[2] != 0)
      __atomic_store_n(&stack_copy(channel, values[2] - 1)->is_taken, 0, __ATOMIC_RELEASE);
  }
  errno = saved_errno;
}

void install_handler(void) {
  const struct Channel* channel = current_channel();
  if (channel != NULL && channel->period_ns != 0) claim_signal(take_sample);
}

/* Raw system calls keep librt, and libc's own bookkeeping, out of it. */
void start_thread_timer(void) {
  const struct Channel* channel = current_channel();
  if (channel == NULL || channel->period_ns == 0 || signal_is_taken()) return;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = AGENT_SIGNAL};
  event._sigev_un._tid = gettid();
  const struct timespec period = {(time_t)(channel->period_ns / 1000000000),
                                  (long)(channel->period_ns % 1000000000)};
  const struct itimerspec schedule = {period, period};
  const clockid_t clock = channel->user_time_only ? kThreadUserClock : CLOCK_THREAD_CPUTIME_ID;
  has_timer = syscall(SYS_timer_create, clock, &event, &timer_id) == 0;
  if (has_timer && !swap_entry(0, timer_id + 1)) {
    syscall(SYS_timer_delete, timer_id);
    has_timer = false;
    errno = ENOSPC;
  }
  if (!has_timer || syscall(SYS_timer_settime, timer_id, 0, &schedule, NULL) != 0) {
    const uint64_t error = (uint64_t)errno;
    send_values(kSlotNoTimer, &error, 1);
  }
}

void stop_thread_timer(void) {
  if (has_timer && swap_entry(timer_id + 1, 0)) syscall(SYS_timer_delete, timer_id);
  has_timer = false;
}

void stop_all_timers(void) {
  for (size_t i = 0; i < kMaxTimers; ++i) {
    const int entry = __atomic_exchange_n(&timers[i], 0, __ATOMIC_ACQ_REL);
    if (entry != 0) syscall(SYS_timer_delete, entry - 1);
  }
}

/* A child inherits no timer. Untouched entries stay so, to cost it no page faults. */
void forget_timers_after_fork(void) {
  has_timer = false;
  for (size_t i = 0; i < kMaxTimers; ++i) {
    if (timers[i] != 0) timers[i] = 0;
  }
}
