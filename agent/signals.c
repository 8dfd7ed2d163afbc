/* Worker threads often block every signal, and shells and daemons reset every action. Neither may
 * end the sampling, and neither may notice: since the signal's default action is to do nothing,
 * blocking it, ignoring it and the agent's handling it are all the same to the program. */
#include <errno.h>
#include <pthread.h>

#include "agent/agent.h"

static void* next_sigaction;
static void* next_signal;
static void* next_sigmask;

static bool is_claimed;
static bool is_taken;
static struct sigaction programs_action;
static AGENT_THREAD_LOCAL bool is_blocked_for_program;

static bool is_ours(void) { return __atomic_load_n(&is_claimed, __ATOMIC_ACQUIRE); }
bool signal_is_taken(void) { return __atomic_load_n(&is_taken, __ATOMIC_ACQUIRE); }
bool program_blocks_signal(void) { return is_blocked_for_program; }

static bool has_handler(const struct sigaction* action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void change_own_mask(int how, sigset_t* before) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, AGENT_SIGNAL);
  NEXT(pthread_sigmask, next_sigmask)(how, &only, before);
}

/* The program wants the signal for itself, and must get none of ours. */
static void give_up_signal(void) {
  __atomic_store_n(&is_taken, true, __ATOMIC_RELEASE);
  stop_all_timers();
  __atomic_store_n(&is_claimed, false, __ATOMIC_RELEASE);
  if (is_blocked_for_program) change_own_mask(SIG_BLOCK, NULL);
  __atomic_store_n(&current_channel()->signal_was_taken, 1, __ATOMIC_RELAXED);
}

void claim_signal(void (*handler)(int, siginfo_t*, void*)) {
  NEXT(sigaction, next_sigaction)(AGENT_SIGNAL, NULL, &programs_action);
  if (has_handler(&programs_action)) {
    give_up_signal();
    return;
  }
  struct sigaction action = {.sa_sigaction = handler,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  unintercepted_sigaction(AGENT_SIGNAL, &action, NULL);
  __atomic_store_n(&is_claimed, true, __ATOMIC_RELEASE);
  unblock_signal_behind_program(false);
}

void unblock_signal_behind_program(bool program_blocks_it) {
  if (!is_ours()) return;
  sigset_t before;
  change_own_mask(SIG_UNBLOCK, &before);
  is_blocked_for_program = program_blocks_it || sigismember(&before, AGENT_SIGNAL) == 1;
}

AGENT_EXPORT int sigaction(int number, const struct sigaction* action, struct sigaction* before) {
  if (number != AGENT_SIGNAL || !is_ours())
    return NEXT(sigaction, next_sigaction)(number, action, before);
  const struct sigaction previous = programs_action;
  /* A vfork child shares this memory with its parent, so it must change nothing in it. */
  const bool is_measured = current_channel() != NULL;
  if (action != NULL && (has_handler(action) || !is_measured)) {
    if (is_measured) give_up_signal();
    if (NEXT(sigaction, next_sigaction)(number, action, NULL) != 0) return -1;
  } else if (action != NULL) {
    programs_action = *action;
  }
  if (before != NULL) *before = previous;
  return 0;
}

AGENT_EXPORT sighandler_t signal(int number, sighandler_t handler) {
  if (number != AGENT_SIGNAL || !is_ours()) return NEXT(signal, next_signal)(number, handler);
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  struct sigaction before;
  return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

AGENT_EXPORT int pthread_sigmask(int how, const sigset_t* set, sigset_t* before) {
  if (!is_ours()) return NEXT(pthread_sigmask, next_sigmask)(how, set, before);
  const bool was_blocked = is_blocked_for_program;
  const bool is_named = set != NULL && sigismember(set, AGENT_SIGNAL) == 1;
  sigset_t without_ours;
  if (set != NULL) {
    without_ours = *set;
    if (how != SIG_UNBLOCK) sigdelset(&without_ours, AGENT_SIGNAL);
  }
  const int error =
      NEXT(pthread_sigmask, next_sigmask)(how, set != NULL ? &without_ours : NULL, before);
  if (error != 0) return error;
  if (set != NULL && (is_named || how == SIG_SETMASK))
    is_blocked_for_program = is_named && how != SIG_UNBLOCK;
  if (before != NULL && was_blocked) sigaddset(before, AGENT_SIGNAL);
  return 0;
}

AGENT_EXPORT int sigprocmask(int how, const sigset_t* set, sigset_t* before) {
  const int error = pthread_sigmask(how, set, before);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}
