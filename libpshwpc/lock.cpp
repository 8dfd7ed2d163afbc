#include "libpshwpc/lock.hpp"

#include <pthread.h>

#include <cerrno>
#include <initializer_list>

namespace pskit::api {
namespace {

pthread_mutex_t the_mutex = PTHREAD_MUTEX_INITIALIZER;

}  // namespace

constinit thread_local ThreadSlot this_thread __attribute__((tls_model("initial-exec")));

Lock::Lock() : programs_errno_(errno) {
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  this_thread.holds_lock = true;
  ::pthread_mutex_lock(&the_mutex);
}

Lock::~Lock() {
  ::pthread_mutex_unlock(&the_mutex);
  this_thread.holds_lock = false;
  ::pthread_setcancelstate(cancel_state_, nullptr);
  errno = programs_errno_;
}

void Lock::take_for_fork() {
  this_thread.is_busy = this_thread.holds_lock = true;
  ::pthread_mutex_lock(&the_mutex);
}

void Lock::release_after_fork() {
  ::pthread_mutex_unlock(&the_mutex);
  this_thread.is_busy = this_thread.holds_lock = false;
}

HarmlessWrites::HarmlessWrites() {
  sigset_t pending;
  ::sigpending(&pending);
  ::sigemptyset(&ours_);
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (::sigismember(&pending, signal) == 0) ::sigaddset(&ours_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &ours_, &programs_mask_);
}

HarmlessWrites::~HarmlessWrites() {
  const timespec at_once{};
  while (::sigtimedwait(&ours_, nullptr, &at_once) > 0) {
  }
  ::pthread_sigmask(SIG_SETMASK, &programs_mask_, nullptr);
}

}  // namespace pskit::api
