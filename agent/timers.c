/* A timer for each thread, on that thread's own CPU clock, and the handler that takes the sample.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/agent.h"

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

static void take_sample(int signal_number, siginfo_t* info, void* context) {
  (void)signal_number;
  struct Channel* channel = current_channel();
  if (info->si_code != SI_TIMER || channel == NULL) return;
  const int saved_errno = errno;
  announce_mapping_of(interrupted_address(context));
  announce_new_thread_name();
  write_sample(channel, info, context, capture_stack(channel, context));
  errno = saved_errno;
}

void install_handler(void) {
  const struct Channel* channel = current_channel();
  if (channel != NULL && channel->period_ns != 0) claim_signal(take_sample);
}

void start_thread_timer(void) {
  const struct Channel* channel = current_channel();
  if (channel == NULL || channel->period_ns == 0 || signal_is_taken()) return;
  const struct itimerspec schedule = timer_schedule(channel);
  has_timer = create_thread_timer(channel, AGENT_SIGNAL, 0, &timer_id);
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
