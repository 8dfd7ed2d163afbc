// psrun stands between the program and whoever signals it, and must be invisible to both.
#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <optional>
#include <string_view>

#include "common/unique_fd.hpp"

namespace pskit::psrun {

// USR1, SIGUSR1 or 10. Throws unless psrun can catch it.
int parse_signal(std::string_view name);

// Turns every signal into data, from now until psrun ends.
class SignalQueue {
 public:
  SignalQueue();

  int descriptor() const { return fd_.get(); }
  std::optional<signalfd_siginfo> next();
  // For a forked child: the mask and the actions that psrun inherited.
  void restore_inherited_state() const;

 private:
  sigset_t inherited_mask_{};
  sighandler_t inherited_child_action_;
  UniqueFd fd_;
};

// False for a signal that the program has had already, or that is psrun's own business.
bool should_pass_on(const signalfd_siginfo& signal, pid_t program);
bool is_stop_signal(int number);
// Whether a user or a batch system would send it to end a job.
bool is_request_to_end(int number);

// Lets the signal take its default action on psrun, with no core file.
void take_default_action(int number);

}  // namespace pskit::psrun
