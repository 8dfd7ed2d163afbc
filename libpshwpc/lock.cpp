#include "libpshwpc/lock.hpp"

#include <pthread.h>

#include <array>
#include <cerrno>
#include <initializer_list>

namespace pskit::api {
namespace {

constinit std::array<pthread_mutex_t, 2> mutexes = {
    {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER}};

}  // namespace

constinit thread_local ThreadSlot this_thread __attribute__((tls_model("initial-exec")));

Lock::Lock(Kind kind) : kind_(kind), held_lock_(this_thread.holds_lock), programs_errno_(errno) {
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  this_thread.holds_lock = true;
  ::pthread_mutex_lock(&mutexes[kind]);
}

Lock::~Lock() {
  ::pthread_mutex_unlock(&mutexes[kind_]);
  this_thread.holds_lock = held_lock_;
  ::pthread_setcancelstate(cancel_state_, nullptr);
  errno = programs_errno_;
}

void Lock::take_for_fork(Kind kind) {
  this_thread.is_busy = this_thread.holds_lock = true;
  ::pthread_mutex_lock(&mutexes[kind]);
}

void Lock::release_after_fork() {
  for (pthread_mutex_t& mutex : mutexes) ::pthread_mutex_unlock(&mutex);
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
