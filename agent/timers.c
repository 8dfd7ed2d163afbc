/* A timer for each thread, on that thread's own CPU clock, and the handler that takes the sample.
 */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/agent.h"

static AGENT_THREAD_LOCAL bool has_timer;
static AGENT_THREAD_LOCAL int timer_id;
static AGENT_THREAD_LOCAL uint64_t untold_loss;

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

/* The channel has the sum. This says whose it is, for a run that is split. */
static void tell_loss(void) {
  if (untold_loss != 0 && send_values(kSlotLoss, &untold_loss, 1)) untold_loss = 0;
}

static void take_sample(int signal_number, siginfo_t* info, void* context) {
  (void)signal_number;
  struct Channel* channel = current_channel();
  if (info->si_code != SI_TIMER || channel == NULL) return;
  const int saved_errno = errno;
  const uint64_t address = interrupted_address(context);
  announce_mapping_of(address);
  announce_new_thread_name();
  tell_loss();
  struct Slot* slot = claim_sample(channel, periods_of(info));
  if (slot != NULL) {
    fill_sample(slot, task_ids(), address, capture_stack(channel, context));
  } else {
    untold_loss += periods_of(info);
  }
  errno = saved_errno;
}

void install_handler(void) {
  const struct Channel* channel = current_channel();
  if (channel != NULL && channel->period_ns != 0) claim_signal(take_sample);
}

void start_thread_timer(void) {
  struct Channel* channel = current_channel();
  if (channel == NULL || channel->period_ns == 0 || signal_is_taken()) return;
  const struct itimerspec schedule = timer_schedule(channel);
  has_timer = provide_signal_stack() && create_thread_timer(channel, AGENT_SIGNAL, 0, &timer_id);
  if (has_timer && !swap_entry(0, timer_id + 1)) {
    syscall(SYS_timer_delete, timer_id);
    has_timer = false;
    errno = ENOSPC;
  }
  if (!has_timer || syscall(SYS_timer_settime, timer_id, 0, &schedule, NULL) != 0) {
    __atomic_store_n(&channel->timer_error, errno, __ATOMIC_RELAXED);
  }
}

void stop_thread_timer(void) {
  if (has_timer && swap_entry(timer_id + 1, 0)) syscall(SYS_timer_delete, timer_id);
  has_timer = false;
  tell_loss();
}

void stop_all_timers(void) {
  for (size_t i = 0; i < kMaxTimers; ++i) {
    const int entry = __atomic_exchange_n(&timers[i], 0, __ATOMIC_ACQ_REL);
    if (entry != 0) syscall(SYS_timer_delete, entry - 1);
  }
}

/* A child inherits no timer. Untouched entries stay so, to cost it no page faults. */
void forget_timers_after_fork(void) {
  untold_loss = 0;
  has_timer = false;
  for (size_t i = 0; i < kMaxTimers; ++i) {
    if (timers[i] != 0) timers[i] = 0;
  }
}
