#include "psrun/signals.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace pskit::psrun {
namespace {

// From signal 1, on both x86-64 and AArch64. glibc has sigabbrev_np only from 2.32.
constexpr std::string_view kSignalNames =
    "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP "
    "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH POLL PWR SYS";

}  // namespace

int parse_signal(std::string_view name) {
  std::string bare = to_upper(trim(name));
  if (bare.starts_with("SIG")) bare.erase(0, 3);
  const std::vector<std::string> known = words(kSignalNames);
  int found = parse_integer<int>(bare).value_or(0);
  if (const auto named = std::ranges::find(known, bare); named != known.end())
    found = static_cast<int>(named - known.begin()) + 1;
  if (found < 1 || found > SIGRTMAX || (found > SIGSYS && found < SIGRTMIN)) {
    fail("-S: unknown signal '{}'{}", name, suggestion(bare, known, "use one such as USR1"));
  }
  if (found == SIGKILL || found == SIGSTOP || found == SIGCHLD) {
    fail("-S: psrun cannot take SIG{} for this; use one such as USR1",
         known[static_cast<size_t>(found) - 1]);
  }
  return found;
}

// With SIGCHLD ignored, the kernel would discard the program's exit status.
SignalQueue::SignalQueue() : inherited_child_action_(std::signal(SIGCHLD, SIG_DFL)) {
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &inherited_mask_);
  fd_.reset(::signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!fd_) fail("cannot watch for signals: {}; raise `ulimit -n`", errno_text());
}

std::optional<signalfd_siginfo> SignalQueue::next() {
  signalfd_siginfo signal{};
  if (::read(fd_.get(), &signal, sizeof signal) != sizeof signal) return std::nullopt;
  return signal;
}

void SignalQueue::restore_inherited_state() const {
  (void)std::signal(SIGCHLD, inherited_child_action_);
  ::sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

bool should_pass_on(const signalfd_siginfo& signal, pid_t program) {
  if (signal.ssi_signo == SIGCHLD) return false;
  if (signal.ssi_code != SI_KERNEL) {
    const auto sender = static_cast<pid_t>(signal.ssi_pid);
    return sender != ::getpid() && sender != program;
  }
  // A terminal signals the whole foreground group, but tells only the session's leader of a
  // hang-up. An alarm set before psrun's exec stays with psrun.
  const bool is_hang_up = signal.ssi_signo == SIGHUP || signal.ssi_signo == SIGCONT;
  return signal.ssi_signo == SIGALRM || (is_hang_up && ::getsid(0) == ::getpid());
}

bool is_stop_signal(int number) {
  return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

bool is_request_to_end(int number) {
  return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

void take_default_action(int number) {
  // The core file is the program's. A stop must leave psrun dumpable, or its agents lose it.
  if (!is_stop_signal(number) && number != SIGSTOP) ::prctl(PR_SET_DUMPABLE, 0);
  sigset_t only;
  ::sigemptyset(&only);
  ::sigaddset(&only, number);
  const sighandler_t action = std::signal(number, SIG_DFL);
  (void)::raise(number);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  ::sigprocmask(SIG_BLOCK, &only, nullptr);
  (void)std::signal(number, action);
}

}  // namespace pskit::psrun
